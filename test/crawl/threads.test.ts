import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { allTitles, collect, startCrawl } from '../support/crawl.ts';
import { numbered, serve } from '../support/site.ts';

const workersIn = (log: string) => new Set(log.match(/^\S+(?= 200 GET)/gm)).size;

test('threads share the work and the host limit, with the same flags', async () => {
  const site = await serve(numbered(600, 20));
  const args = [site.url, '--threads', 2, '--follow', 'a', '--field', 'title=title', '-H', 'x-key: 1', '-v'];
  const { code, titles, stderr } = await startCrawl(args).result();
  expect([code, titles, workersIn(stderr)]).toEqual([0, allTitles(600), 2]);
  expect([site.hits.length, site.load.peak]).toEqual([600, 4]);
  expect(site.hits.every(({ headers }) => headers['x-key'] === '1')).toBe(true);
});

test('Ctrl-C stops all threads of a module recipe cleanly', async () => {
  const site = await serve(numbered(500, 20));
  const cwd = scratch();
  const route = '({ page, emit, follow }) { emit({ title: page.title }); follow(); }';
  writeFileSync(
    join(cwd, 'recipe.mjs'),
    `setInterval(() => {}, 1000); export default { start: '${site.url}', routes: { page${route} } };`,
  );
  const child = startCrawl(['recipe.mjs', '--threads', 3], cwd);
  await site.reached(250);
  child.kill('SIGINT');
  expect((await child.exit).code).toBe(130);
  expect((await startCrawl(['recipe.mjs'], cwd).result()).titles).toEqual(allTitles(500));
  expect(site.hits).toHaveLength(500);
});

test('threads are refused for routes that are functions in memory', async () => {
  const crawling = collect({ start: 'http://127.0.0.1:1/', routes: { page() {} } }, { threads: 2 });
  await expect(crawling).rejects.toMatchObject({ code: 'INVALID_OPTIONS', message: expect.stringContaining('file') });
});
