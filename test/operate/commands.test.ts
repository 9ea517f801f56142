import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseLines, scratch } from '../support/cli.ts';
import { collect, startCrawl } from '../support/crawl.ts';
import { lacks } from '../support/programs.ts';
import { startRedis, until } from '../support/redis.ts';
import { page, serve } from '../support/site.ts';
import { brokenSite, commandsOn, gatedSite, listed, opened, PLACES } from './support.ts';

for (const { kind, isMissing, newState } of PLACES) {
  describe.skipIf(isMissing)(`on ${kind}`, () => {
    test('status and failures tell what went wrong, and retry fetches only what it is asked to', async () => {
      const [site, state] = [await brokenSite(), await newState()];
      const { run } = commandsOn(state);
      await collect(site.url, { state, retries: 1 });

      const [json, text, failures, skipped] = await Promise.all([
        run('status', '--json'),
        run('status'),
        run('failures'),
        run('failures', '--skipped'),
      ]);
      expect(JSON.parse(json.stdout)).toMatchObject({
        finished: true,
        unattended: false,
        queued: 0,
        active: 0,
        records: 2,
        failuresByCode: { HTTP_STATUS: 1, TRUNCATED: 1 },
        skipsByReason: { robots: 1 },
        routes: { page: { pending: 0, done: 2, failed: 2, skipped: 1, records: 2 } },
        workers: [],
      });
      expect(text.stdout).toMatch(/^Finished\.$.*Done +2 .*Failed +2 .*1 TRUNCATED.*Skipped +1 +\(1 robots\)/ms);
      const origin = { referrer: site.url, route: 'page', message: expect.any(String) };
      expect(parseLines(failures.stdout)).toContainEqual({
        url: `${site.url}500`,
        error: 'HTTP_STATUS',
        status: 500,
        attempts: 2,
        ...origin,
      });
      expect(parseLines(skipped.stdout)).toEqual([{ url: `${site.url}private`, reason: 'robots', ...origin }]);

      site.mend();
      expect((await run('retry', '--code', 'TLS')).stderr).toMatch(/No failure has that code.*1 TRUNCATED/);
      const retried = await run('retry', '--code', 'dns,http_status', '--code', 'TLS');
      expect(retried.stderr).toMatch(/^Queued 1 failed request again. Run the same antcrawl crawl command/);
      const { titles } = await collect(site.url, { state, retries: 1 });
      expect([titles, site.count('/a'), site.count('/cut')]).toEqual([['500', 'a', 'behind', 'home'], 1, 2]);
    });

    test('status shows a worker while it lives, and a crawl that has lost its worker', async () => {
      const [site, state] = [await gatedSite(200, 20), await newState()];
      const child = startCrawl([site.url, '--state', state]);
      await site.reached(24);
      const crawl = await opened({ state });
      await expect
        .poll(() => crawl.status(), { timeout: 20_000 })
        .toMatchObject({ done: 20, unattended: false, workers: [{ pid: child.pid, running: 4, concurrency: 128 }] });
      child.kill('SIGKILL');
      await child.exit;
      expect(await crawl.status()).toMatchObject({ finished: false, unattended: true, workers: [], rate: 0 });
      expect((await commandsOn(state).run('status')).stdout).toContain('Not finished. No worker is on it.');
    });

    test('the library lists, retries and reads as the commands do', async () => {
      const [site, state] = [await brokenSite(), await newState()];
      const { records } = await collect(site.url, { state, retries: 0 });
      const crawl = await opened({ state });
      expect(await listed(crawl.records())).toEqual(records);
      expect(await listed(crawl.skipped())).toMatchObject([{ reason: 'robots' }]);
      await expect(crawl.retry('GONE' as 'DNS')).rejects.toMatchObject({ code: 'INVALID_OPTIONS' });
      expect([await crawl.retry([]), await crawl.retry('TRUNCATED')]).toEqual([0, 1]);
      expect(await listed(crawl.failures())).toMatchObject([{ error: 'HTTP_STATUS' }]);
      expect(await crawl.retry()).toBe(1);
      expect(await crawl.status()).toMatchObject({ failed: 0, queued: 2, finished: false });
    });
  });
}

test('without --state, a command takes the latest crawl', async () => {
  const site = await serve({ '/': page('home', '/gone'), '/other': page('other') });
  const { run } = commandsOn();
  await run('crawl', site.url, '--name', 'first');
  await run('crawl', `${site.url}other`, '--name', 'second');
  expect(await run('retry', '--name', 'first')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not 'first'"),
  });
  expect(await run('retry', '--name', 'second')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('nothing to retry'),
  });
  expect(parseLines((await run('export')).stdout)).toMatchObject([{ title: 'other' }]);
});

test('where there is no crawl, a command says so and creates nothing', async () => {
  const commands = [['status'], ['status', '--dashboard'], ['failures'], ['retry'], ['export', '-o', 'new/out.csv']];
  for (const state of [undefined, 'missing/state']) {
    const { run, cwd } = commandsOn(state);
    for (const { code, stderr } of await Promise.all(commands.map((args) => run(...args)))) {
      expect([code, stderr]).toEqual([1, expect.stringMatching(/^antcrawl: STATE: .*--state/)]);
    }
    expect(readdirSync(cwd)).toEqual([]);
  }
});

test('an unknown code is bad usage', async () => {
  const { code, stderr } = await commandsOn().run('retry', '--code', 'TIMEOUT,404');
  expect([code, stderr]).toEqual([2, expect.stringMatching(/--code: expected one of .*HTTP_STATUS.*'404'/)]);
});

test('crawled text cannot act on a terminal, and is the same once the JSON is read', async () => {
  const [site, state] = [await serve({ '/': page('home') }), scratch()];
  const hostile = '\x1b]0;title\x07\u009b2J\u202e';
  const routes = {
    [hostile]() {
      throw new Error(hostile);
    },
  };
  await expect(collect({ start: site.url, routes }, { state, retries: 0 })).rejects.toMatchObject({ code: 'ROUTE' });
  const { run } = commandsOn(state);
  const outputs = await Promise.all([run('failures'), run('status', '--json'), run('status')]);
  for (const { stdout } of outputs) expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(JSON.parse(outputs[0].stdout).message).toContain(hostile);
  expect(JSON.parse(outputs[1].stdout).routes[hostile].failed).toBe(1);
});

test.skipIf(lacks('redis-server'))('passwords and the URL that a host is probed with are not shown', async () => {
  const redis = await startRedis();
  await redis.call('acl', 'setuser', 'ant', 'on', '>redis-secret', '~*', '+@all');
  const site = await serve({ '/?key=url-secret': page('home', '/gone', '/held'), '/held': () => undefined });
  const { start, run } = commandsOn(redis.url.replace('//', '//ant:redis-secret@'));
  start('crawl', `${site.url.replace('//', '//ada:site-secret@')}?key=url-secret`, '--no-output');
  await site.reached(3);
  const { stdout: failures } = await until(async () => {
    const result = await run('failures');
    return result.stdout === '' ? undefined : result;
  });
  expect(failures).not.toMatch(/(redis|site)-secret/);
  for (const { stdout } of await Promise.all([run('status'), run('status', '--json')])) {
    expect(stdout).toContain(redis.url);
    expect(stdout).not.toContain('secret');
  }
});

describe('--max-failures', () => {
  const halfBroken = () => serve({ '/': page('home', '/a', '/gone', '/lost'), '/a': page('a') });

  test.each([
    [undefined, false],
    [1, true],
    [2, false],
    ['49.5%', true],
    ['50%', false],
  ] as const)('of %s, with two of four failed, is exceeded: %s', async (maxFailures, tooManyFailures) => {
    const { summary } = await collect((await halfBroken()).url, { maxFailures });
    expect(summary).toMatchObject({ ending: 'finished', failed: 2, tooManyFailures });
  });

  test('gives code 3 and the whole output, also when the finished crawl is run again', async () => {
    const args = [(await halfBroken()).url, '--state', scratch(), '--max-failures', 0];
    for (const _ of ['first', 'again']) {
      const { code, stderr, records } = await startCrawl(args).result();
      expect([code, records.length]).toEqual([3, 4]);
      expect(stderr).toContain('2 failed, which is more than --max-failures allows');
    }
  });
});
