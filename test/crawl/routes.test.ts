import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { crawl, type Failure } from '../../src/index.ts';
import { scratch } from '../support/cli.ts';
import { allTitles, collect, titlesOf } from '../support/crawl.ts';
import { numbered, page, redirect, serve, upTo } from '../support/site.ts';

const title = ({ page, emit, follow }) => {
  emit({ title: page.title });
  follow();
};

test('a route that throws or hangs fails its own request, and leaves nothing behind', async () => {
  const site = await serve({
    '/': page('Home', '/throws', '/hangs', '/fine'),
    '*': ({ path }) => page(path, `/after${path}`),
  });
  const failures: Failure[] = [];
  const routes = {
    async page(context) {
      if (context.page.title.startsWith('/after')) return;
      title(context);
      if (context.page.title === '/throws') throw new Error('oops');
      if (context.page.title === '/hangs') await new Promise(() => {});
    },
  };
  const run = crawl({ start: site.url, routes }, { state: scratch(), timeout: '1s' }).on('failure', (failure) =>
    failures.push(failure),
  );
  const records = [];
  for await (const record of run) records.push(record);
  expect([titlesOf(records), site.paths()]).toEqual([
    ['/fine', 'Home'],
    ['/', '/after/fine', '/fine', '/hangs', '/throws'],
  ]);
  expect(failures.map(({ error, message }) => [error, message])).toEqual([
    ['ROUTE', expect.stringMatching(/oops.*routes\.test\.ts/s)],
    ['ROUTE', expect.stringContaining('had not ended')],
  ]);
});

test('pages that are redirected to one captcha are each asked for again', async () => {
  const site = await serve({
    '/captcha': page('Captcha'),
    '/': page('Home', '/a', '/b'),
    '*': ({ path, n }) => (n < 2 ? redirect('/captcha') : page(path)),
  });
  const routes = { page: (context) => (context.page.title === 'Captcha' ? context.retry('captcha') : title(context)) };
  expect((await collect({ start: site.url, routes })).titles).toEqual(['/a', '/b', 'Home']);
});

test('the cookies of a page whose route throws are not kept', async () => {
  const site = await serve({
    '/': page('Home', '/throws', '/after'),
    '/throws': { headers: { 'set-cookie': 'bad=1' }, body: page('Throws') },
    '/after': ({ headers }) => page(headers.cookie ?? 'none'),
  });
  const routes = { page: (context) => (context.page.title === 'Throws' ? context.missing() : title(context)) };
  expect((await collect({ start: site.url, routes }, { concurrency: 1 })).titles).toEqual(['Home', 'none']);
});

test('a request whose own certificate is no good fails alone', async () => {
  const site = await serve({ '/': page('Home') });
  const start = [site.url, { url: site.url.replace('http', 'https'), options: { cert: '-----BEGIN nonsense' } }];
  const { titles, summary } = await collect({ start }, { robots: false });
  expect([titles, summary.failuresByCode]).toEqual([['Home'], { INVALID_OPTIONS: 1 }]);
});

test('a route that keeps asking again runs out of retries', async () => {
  const site = await serve({ '/': page('Captcha') });
  const crawling = collect({ start: site.url, routes: { page: ({ retry }) => retry('a captcha') } });
  await expect(crawling).rejects.toMatchObject({ code: 'ROUTE', message: expect.stringContaining('a captcha') });
  expect(site.count('/')).toBe(3);
});

test("the page that a login's POST lands on can still be enqueued", async () => {
  const site = await serve({ '/login': redirect('/home', 303), '/home': page('Home') });
  const routes = { login: ({ enqueue }) => enqueue({ url: '/home', route: 'home' }), home: title };
  expect((await collect({ start: { url: `${site.url}login`, body: 'name=a' }, routes })).titles).toEqual(['Home']);
});

test("a request's bytes, data and options survive the queue", async () => {
  const site = await serve({ '*': ({ body, headers }) => page(`${body} ${headers['user-agent']}`) });
  const start = { url: site.url, body: Buffer.from('é'), data: { id: 2n ** 63n }, options: { userAgent: 'own' } };
  const routes = { page: ({ page, request, emit }) => emit({ title: page.title, ...request.data }) };
  expect((await collect({ start, routes })).records).toEqual([{ title: 'é own', id: 2n ** 63n }]);
});

test('with one slot, a higher priority that is found later still goes first', async () => {
  const site = await serve({ '*': page('Page') });
  const routes = {
    page({ request, enqueue }) {
      if (request.depth === 0) for (const index of upTo(4)) enqueue(`/${index}`);
      if (request.url.endsWith('/1')) enqueue({ url: '/urgent', priority: 5 });
    },
  };
  await collect({ start: site.url, routes }, { concurrency: 1 });
  expect(site.hits.map(({ path }) => path)).toEqual(['/', '/0', '/1', '/urgent', '/2', '/3']);
});

test('a reader that stands still holds the crawl back, and leaving the loop stops it', async () => {
  const site = await serve(numbered(20_000, 1));
  const run = crawl(site.url, { state: scratch() });
  for await (const _record of run) {
    await site.reached(500);
    for (let before = 0; site.hits.length > before; await sleep(500)) before = site.hits.length;
    break;
  }
  expect(site.hits.length).toBeLessThan(2000);
  expect(await run.done).toMatchObject({ ending: 'stopped', active: 0 });
});

test('a run that was stopped is resumed, and its records can be read after it is done', async () => {
  const site = await serve(numbered(100, 5));
  const state = scratch();
  const first = crawl(site.url, { state });
  await site.reached(20);
  expect((await first.stop()).ending).toBe('stopped');
  const second = crawl(site.url, { state });
  await second.done;
  const records = [];
  for await (const record of second) records.push(record);
  expect([titlesOf(records), site.hits.length]).toEqual([allTitles(100), 100]);
});

test('a bad option rejects before anything is fetched', async () => {
  await expect(collect('http://127.0.0.1:1/', { maxPage: 1 } as object)).rejects.toMatchObject({
    code: 'INVALID_OPTIONS',
    message: expect.stringContaining("'maxPages'"),
  });
});
