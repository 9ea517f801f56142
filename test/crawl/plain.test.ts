import { expect, test } from 'vitest';
import { allTitles, collect } from '../support/crawl.ts';
import { numbered, page, redirect, serve, upTo } from '../support/site.ts';

test('fetches every page once, over few connections', async () => {
  const site = await serve(numbered(400));
  const { titles, summary } = await collect(site.url);
  expect(titles).toEqual(allTitles(400));
  expect(site.hits).toHaveLength(400);
  expect(site.load.connections).toBeLessThanOrEqual(5);
  expect(summary).toMatchObject({ ending: 'finished', done: 400, queued: 0, active: 0, failed: 0, records: 400 });
});

test('a record says what the page is and how it was reached', async () => {
  const body = page('About');
  const site = await serve({ '/': page('Home', '/old'), '/old': redirect('/about'), '/about': body });
  expect((await collect(site.url)).at('/old')).toEqual({
    url: `${site.url}about`,
    requestUrl: `${site.url}old`,
    status: 200,
    contentType: 'text/html',
    title: 'About',
    bytes: body.length,
    depth: 1,
    referrer: site.url,
  });
  expect(site.hits[1].headers.referer).toBe(site.url);
});

test('a server error is retried and a 404 is not, and both end as records', async () => {
  const site = await serve({ '/': page('Home', '/missing', '/broken'), '/broken': { status: 500 } });
  const { at, summary } = await collect(site.url);
  expect([site.count('/missing'), site.count('/broken')]).toEqual([1, 3]);
  expect(at('/missing')).toMatchObject({ status: 404, error: 'HTTP_STATUS', referrer: site.url });
  expect(summary.failuresByCode).toEqual({ HTTP_STATUS: 2 });
});

test('a link that only its query tells apart is resolved on each page', async () => {
  const site = await serve({ '/': page('Home', 'a', 'b'), '*': ({ path }) => page(path, '?sort=1') });
  await collect(site.url);
  expect(site.paths()).toEqual(['/', '/a', '/a?sort=1', '/b', '/b?sort=1']);
});

test('the same relative link leads to another page from another folder', async () => {
  const site = await serve({ '/': page('Home', 'a/', 'b/'), '*': ({ path }) => page(path, 'intro', '/') });
  await collect(site.url);
  expect(site.paths()).toEqual(['/', '/a/', '/a/intro', '/b/', '/b/intro']);
});

test('a redirect to a page that another request has is a duplicate, and loses none of its links', async () => {
  let asked = 0;
  const site = await serve({
    '/': page('Home', '/alias', '/real'),
    '/alias': redirect('/real'),
    // The request that owns the page is the first to ask, and the last to get it.
    '/real': () => ({ delayMs: asked++ === 0 ? 300 : 0, body: page('Real', '/deep') }),
    '/deep': page('Deep'),
  });
  const { titles, summary } = await collect(site.url);
  expect(titles).toEqual(['Deep', 'Home', 'Real']);
  expect(summary.skipsByReason).toEqual({ duplicate: 1 });
});

test('start URLs that end on one page each get their record', async () => {
  const site = await serve({ '/page': page('Page'), '*': redirect('/page') });
  expect((await collect([`${site.url}a`, `${site.url}b`])).titles).toEqual(['Page', 'Page']);
});

test('maxPages gives exactly that many, whatever is skipped or retried', async () => {
  const links = upTo(40).map((index) => `/${['ok', 'flaky', 'no', 'alias'][index % 4]}/${index}`);
  const site = await serve({
    '/robots.txt': 'User-agent: *\nDisallow: /no/',
    '/': page('Home', ...links),
    '*': ({ path, n }) =>
      path.includes('alias') ? redirect('/') : path.includes('flaky') && n < 2 ? { status: 500 } : page(path),
  });
  const { records, summary } = await collect(site.url, { maxPages: 14, hostConcurrency: 16 });
  expect([records.length, summary.ending]).toEqual([14, 'max-pages']);
});

test('maxDepth goes by the shortest way, also when a longer one answers first', async () => {
  const site = await serve({
    '/': page('Home', '/slow', '/quick'),
    '/slow': { delayMs: 300, body: page('Slow', '/meeting') },
    '/quick': page('Quick', '/detour'),
    '/detour': page('Detour', '/meeting'),
    '/meeting': page('Meeting', '/last'),
    '/last': page('Last', '/beyond'),
  });
  const { at } = await collect(site.url, { maxDepth: 3 });
  expect([at('/meeting')?.depth, at('/last')?.depth, site.count('/beyond')]).toEqual([2, 3, 0]);
});

test('maxTime ends a run although a response hangs, and leaves the rest queued', async () => {
  const site = await serve({ '/': page('Home', '/hang'), '/hang': () => undefined });
  const { titles, summary } = await collect(site.url, { maxTime: '1s' });
  expect(titles).toEqual(['Home']);
  expect(summary).toMatchObject({ ending: 'max-time', queued: 1, active: 0, failed: 0 });
});

test('cookies go with later requests, and the newest value wins', async () => {
  const site = await serve({
    '*': ({ path, headers }) => {
      const step = Number(path.slice(1));
      const body = page(headers.cookie ?? 'none', ...(step < 5 ? [`/${step + 1}`] : []));
      return { headers: { 'set-cookie': `step=${step}; Path=/` }, body };
    },
  });
  expect((await collect(site.url)).titles).toEqual(['none', ...upTo(5).map((step) => `step=${step}`)]);
});

test('a cookie for a whole domain reaches its other hosts', async () => {
  const site = await serve({
    '/': { headers: { 'set-cookie': 'id=7; Domain=example.test' }, body: '' },
    '/who': ({ headers }) => page(headers.cookie ?? 'none'),
  });
  const other = `http://b.example.test:${site.port}/who`;
  const routes = {
    first: ({ enqueue }) => enqueue({ url: other, route: 'who' }),
    who: ({ page, emit }) => emit({ title: page.title }),
  };
  const options = { resolve: `*:${site.port}:127.0.0.1`, allowPrivate: true, retryEmpty: 0 };
  expect((await collect({ start: `http://a.example.test:${site.port}/`, routes }, options)).titles).toEqual(['id=7']);
});

test('a crawl whose start URL gives no page rejects with the cause', async () => {
  const site = await serve({ '/': { status: 403 } });
  await expect(collect(site.url)).rejects.toMatchObject({
    code: 'HTTP_STATUS',
    message: expect.stringContaining('403'),
  });
});
