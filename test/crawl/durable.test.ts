import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BIN, scratch, start } from '../support/cli.ts';
import { allTitles, startCrawl } from '../support/crawl.ts';
import { numbered, page, serve, upTo } from '../support/site.ts';

test('kill -9 at 50 random moments loses and repeats no record', { timeout: 180_000 }, async () => {
  const size = 6000;
  const site = await serve(numbered(size, 3));
  const cwd = scratch();
  const moments = fc.sample(fc.tuple(fc.nat(4), fc.integer({ min: 1, max: 100 }), fc.nat(30)), {
    seed: 9,
    numRuns: 50,
    unbiased: true,
  });
  for (const [kind, hits, ms] of moments) {
    const child = startCrawl([site.url], cwd);
    // Some of the kills fall into start-up, where the state and the output are being opened.
    if (kind === 0) await sleep(hits * 3);
    else await Promise.race([site.reached(site.hits.length + hits).then(() => sleep(ms)), child.exit]);
    child.kill('SIGKILL');
    expect((await child.exit).code).toBeNull();
  }
  expect(existsSync(join(cwd, 'out.jsonl'))).toBe(false);
  const { code, titles, records } = await startCrawl([site.url], cwd).result();
  expect([code, records.length]).toEqual([0, size]);
  expect(titles).toEqual(allTitles(size));
});

test('a request that kills its worker fails within five tries, and its neighbours do not', async () => {
  const site = await serve(numbered(60, 5));
  const cwd = scratch();
  const route = `({ page, emit, follow }) { if (page.title === '7') process.kill(process.pid, 'SIGKILL'); emit({ title: page.title }); follow(); }`;
  writeFileSync(join(cwd, 'recipe.mjs'), `export default { start: '${site.url}', routes: { page${route} } };`);
  const codes = [];
  while (codes.at(-1) !== 0 && codes.length < 10)
    codes.push((await startCrawl(['recipe.mjs', '--state', 'state'], cwd).exit).code);
  const { titles, stderr } = await startCrawl(['recipe.mjs', '--state', 'state'], cwd).result();
  const lost = ['7', '29', '30', '31', '32'];
  expect(titles).toEqual(allTitles(60).filter((title) => !lost.includes(title)));
  expect([site.count('/7'), stderr]).toEqual([5, expect.stringContaining('1 ROUTE')]);
});

test('Ctrl-C commits what is under way, the same command resumes, and then begins anew', async () => {
  const site = await serve(numbered(200, 10));
  const cwd = scratch();
  const child = startCrawl([site.url], cwd);
  await site.reached(50);
  child.kill('SIGINT');
  expect(await child.result()).toMatchObject({ code: 130, records: [] });
  expect((await startCrawl([site.url, '--concurrency', 50], cwd).result()).titles).toEqual(allTitles(200));
  expect(site.hits).toHaveLength(200);
  await startCrawl([site.url], cwd).exit;
  expect(site.hits).toHaveLength(400);
});

test('a second Ctrl-C does not wait for a response', async () => {
  const site = await serve({ '/': () => undefined });
  const child = startCrawl([site.url]);
  await site.reached(1);
  const interrupting = setInterval(() => child.kill('SIGINT'), 100);
  const { code, stderr } = await child.exit.finally(() => clearInterval(interrupting));
  expect([code, stderr]).toEqual([130, expect.not.stringContaining('Stopped')]);
});

test('an option that changes the result makes another crawl', async () => {
  const site = await serve(numbered(100, 10));
  const cwd = scratch();
  await startCrawl([site.url, '--max-time', '700ms', '--delay', '20ms'], cwd).exit;
  expect((await startCrawl([site.url, '--max-depth', 1], cwd).result()).titles).toEqual(allTitles(5));
});

test('cookies outlive a crash', async () => {
  const site = await serve({
    '/': { headers: { 'set-cookie': 'session=7' }, body: page('Login', '/account') },
    '/account': ({ n, headers }) => (n === 1 ? undefined : page(headers.cookie ?? 'none')),
  });
  const cwd = scratch();
  const child = startCrawl([site.url], cwd);
  await site.reached(2);
  child.kill('SIGKILL');
  await child.exit;
  expect((await startCrawl([site.url], cwd).result()).titles).toEqual(['Login', 'session=7']);
  expect(site.count('/')).toBe(1);
});

test('a named state stays finished, points out a change, and is discarded by --fresh alone', async () => {
  const site = await serve(numbered(10));
  const cwd = scratch();
  await startCrawl([site.url, '--state', 'state'], cwd).exit;
  writeFileSync(join(cwd, 'state/mine.txt'), 'mine');
  const { stderr, titles } = await startCrawl([site.url, '--state', 'state', '--max-depth', 1], cwd).result();
  expect([titles, site.hits.length]).toEqual([allTitles(10), 10]);
  expect(stderr).toMatch(/have changed.*\n.*already finished/);
  await startCrawl([site.url, '--state', 'state', '--fresh'], cwd).exit;
  expect([site.hits.length, readFileSync(join(cwd, 'state/mine.txt'), 'utf8')]).toEqual([20, 'mine']);
});

test('two processes on one folder and one output share the work, and --fresh is refused meanwhile', async () => {
  const site = await serve(numbered(600, 25));
  const cwd = scratch();
  const args = [site.url, '--state', 'state', '--host-concurrency', 8];
  const workers = upTo(2).map((index) => startCrawl([...args, '-A', `worker${index}`], cwd));
  await site.reached(20);
  expect(await startCrawl([...args, '--fresh', '-o', 'other.jsonl'], cwd).exit).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Other workers'),
  });
  for (const worker of workers) expect(await worker.result()).toMatchObject({ code: 0, titles: allTitles(600) });
  expect(site.hits).toHaveLength(600);
  expect(new Set(site.hits.map(({ headers }) => headers['user-agent'])).size).toBe(2);
  expect(readdirSync(cwd).sort()).toEqual(['out.jsonl', 'state']);
});

test('a disk that takes no more stops the crawl with a clear error, and it resumes later', async () => {
  const site = await serve(numbered(3000));
  const cwd = scratch();
  const command = [process.execPath, BIN, 'crawl', site.url, '--no-output'];
  const { code, stderr } = await start('sh', ['-c', 'ulimit -f 1000; exec "$@"', 'sh', ...command], { cwd }).exit;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/STATE.*disk is full/)]);
  expect((await startCrawl([site.url], cwd).result()).titles).toEqual(allTitles(3000));
  expect(site.count('/')).toBe(1);
});

test('a second Ctrl-C is not held against the page that is under way', async () => {
  const site = await serve({ '/': ({ n }) => (n <= 6 ? undefined : page('Home')) });
  const cwd = scratch();
  for (const round of upTo(6)) {
    const child = startCrawl([site.url], cwd);
    await site.reached(round + 1);
    const interrupting = setInterval(() => child.kill('SIGINT'), 200);
    await child.exit.finally(() => clearInterval(interrupting));
  }
  expect((await startCrawl([site.url], cwd).result()).titles).toEqual(['Home']);
});
