import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { start } from '../support/cli.ts';
import { redirect, serve, upTo } from '../support/site.ts';
import { codeOf, fetcher, get, secureServer } from './support.ts';

it('tells its status and progress', async () => {
  const site = await serve({
    '/': ({ n }) => (n === 1 ? { status: 503, body: 'later' } : redirect('/b')),
    '/b': 'done',
  });
  const told = [];
  const hooks = { onStatus: (status) => told.push(status), onProgress: (...counts) => told.push(counts) };
  const { timings } = await get(new URL(site.url), { retries: 1, ...hooks });
  await codeOf(get(`${site.url}missing`, hooks));
  expect(told).toEqual(['waiting', 'running', 'retrying', 'running', [4, 4], 'done', 'waiting', 'running', 'failed']);
  expect(Object.values(timings)).toEqual(Object.values(timings).sort((a, b) => a - b));
});

it('rejects with what a hook throws', async () => {
  const site = await serve({ '/': 'done' });
  await expect(get(site.url, { onProgress: () => JSON.parse('{') })).rejects.toThrow(SyntaxError);
});

it("shares cookies and options, which a fetch's own override", async () => {
  const site = await serve({ '/': { body: 'done', headers: { 'set-cookie': 'id=1' } } });
  const { fetch } = fetcher({ headers: { a: '1', b: '1' } });
  await fetch(site.url);
  await fetch(site.url, { headers: { b: '2' } });
  expect(site.hits[1].headers).toMatchObject({ a: '1', b: '2', cookie: 'id=1' });
});

it('holds each host to its limit, while a full one holds up no other', async () => {
  let open: (body: string) => void;
  const isOpen = new Promise((done) => {
    open = done;
  });
  const slow = await serve({ '/': () => isOpen });
  const quick = await serve({ '/': { body: 'done', delayMs: 1 } }, '127.0.0.2');
  const { fetch } = fetcher({ concurrency: 5 });
  const waiting = Promise.all(upTo(20).map(() => fetch(slow.url)));
  await Promise.all([slow.reached(4), ...upTo(20).map(() => fetch(quick.url))]);
  open('done');
  await waiting;
  expect([slow.load.peak, quick.load.peak]).toEqual([4, 1]);
});

it('keeps the delay between starts, redirects included', async () => {
  const site = await serve({ '/': redirect('/b'), '/b': 'done' });
  const { fetch } = fetcher({ delay: 50 });
  const startedAtMs = performance.now();
  await Promise.all(upTo(3).map(() => fetch(site.url)));
  for (const [index, { atMs }] of site.hits.entries()) expect(atMs - startedAtMs).toBeGreaterThanOrEqual(50 * index);
});

it('lets a fetch leave the queue', async () => {
  const site = await serve({ '*': { body: 'done', delayMs: 10 } });
  const { fetch } = fetcher({ hostConcurrency: 1 });
  const controller = new AbortController();
  const fetches = ['a', 'b', 'c'].map((path) =>
    fetch(site.url + path, path === 'b' ? { signal: controller.signal } : {}),
  );
  controller.abort();
  expect((await Promise.allSettled(fetches)).map(({ status }) => status)).toEqual([
    'fulfilled',
    'rejected',
    'fulfilled',
  ]);
  expect(site.paths()).toEqual(['/a', '/c']);
});

it('finishes what has begun when it is closed, and begins no more', async () => {
  const site = await serve({ '/': { body: 'done', delayMs: 10 } });
  const { fetch, close } = fetcher();
  const [page] = await Promise.all([fetch(site.url), close()]);
  expect([page.text, await codeOf(fetch(site.url))]).toEqual(['done', 'INVALID_OPTIONS']);
});

it('keeps a process alive while it fetches, and no longer', async () => {
  const site = await serve({ '/': { body: 'done', delayMs: 20 } });
  site.server.keepAliveTimeout = 0;
  const secure = await secureServer((_request, response) => setTimeout(() => response.end('done'), 20));
  const script = `
    import { createFetcher } from '${pathToFileURL(resolve('dist/index.js'))}';
    const options = { insecure: true, maxTime: '1h', timeout: '1h', idleTimeout: '1h', connectTimeout: '1h' };
    const { fetch } = createFetcher(options);
    for (const url of ${JSON.stringify([site.url, site.url, secure.url, secure.url])}) console.log((await fetch(url)).text);
    await createFetcher({ ...options, delay: '1h' }).fetch('${site.url}');
    console.log(process.getActiveResourcesInfo().filter((name) => /TCP|Timeout/.test(name)).length);`;
  const exit = await start(process.execPath, ['--input-type=module', '-e', script]).exit;
  expect(exit).toEqual({ code: 0, stdout: `${'done\n'.repeat(4)}0\n`, stderr: '' });
});
