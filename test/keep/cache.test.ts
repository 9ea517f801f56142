import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { allTitles, collect } from '../support/crawl.ts';
import { numbered, page, redirect, serve } from '../support/site.ts';

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );

test('a second crawl asks by tag or by date, and takes the links of what has not changed from the cache', async () => {
  const date = 'Mon, 01 Jan 2024 00:00:00 GMT';
  const site = await serve({
    '/': ({ headers }) =>
      headers['if-none-match'] === '"1"' ? { status: 304 } : { headers: { etag: '"1"' }, body: page('Home', '/dated') },
    '/dated': ({ headers }) =>
      headers['if-modified-since'] === date
        ? { status: 304 }
        : { headers: { 'last-modified': date }, body: page('Dated', '/news') },
    '/news': ({ n }) => ({ headers: { etag: `"${n}"` }, body: page(`News ${n}`) }),
  });
  const cache = scratch();
  await collect(site.url, { cache });
  const { titles, at } = await collect(site.url, { cache });
  expect([titles, at('/dated')?.status]).toEqual([['Dated', 'Home', 'News 2'], 200]);
  expect(site.hits.slice(3).map(({ headers }) => headers['if-none-match'] ?? headers['if-modified-since'])).toEqual([
    '"1"',
    date,
    '"1"',
  ]);
});

test('a replay needs no site and keeps no delay, with redirects, sitemaps and unwanted types', async () => {
  const site = await serve({
    ...numbered(30),
    '/robots.txt': () => `Sitemap: ${site.url}map.txt`,
    '/map.txt': () => ({ headers: { 'content-type': 'text/plain' }, body: `${site.url}old\n${site.url}image` }),
    '/old': redirect('/99'),
    '/image': { headers: { 'content-type': 'image/png' }, body: 'png' },
  });
  const options = { cache: scratch(), sitemaps: true };
  const first = await collect(site.url, options);
  site.server.close().closeAllConnections();
  const { titles, summary } = await collect(site.url, { ...options, replay: true, delay: '1h' });
  expect([titles, summary.failed]).toEqual([first.titles, 0]);
  expect(titles).toHaveLength(32);
});

test('neither an error nor a page that a route turned down is replayed', async () => {
  const site = await serve({
    '/': page('Home', '/down', '/guarded'),
    '/down': ({ n }) => (n === 1 ? { status: 500 } : page('Up')),
    '/guarded': ({ n }) => page(n === 1 ? 'Captcha' : 'Real'),
  });
  const cache = scratch();
  await collect(site.url, { cache, retries: 0 });
  const route = ({ page, emit, follow, retry }) =>
    page.title === 'Captcha' ? retry('captcha') : [emit({ title: page.title }), follow()];
  expect((await collect({ start: site.url, routes: { route } }, { cache, replay: true })).titles).toEqual([
    'Home',
    'Real',
    'Up',
  ]);
  expect(site.count('/')).toBe(1);
});

test("the cache holds no credentials, and does not replay one user's page to another", async () => {
  const site = await serve({
    '*': ({ n }) => ({ headers: { 'set-cookie': 'session=secret' }, body: page(`Visit ${n}`) }),
  });
  const options = {
    cache: scratch(),
    replay: true,
    cookie: 'a=secret',
    headers: { 'x-key': 'secret' },
    body: 'password=secret',
  };
  const titleFor = async (user: string) => (await collect(`${site.url}?key=secret`, { ...options, user })).titles[0];
  expect([await titleFor('a:secret'), await titleFor('b:secret'), await titleFor('a:secret')]).toEqual([
    'Visit 1',
    'Visit 2',
    'Visit 1',
  ]);
  for (const file of filesIn(options.cache))
    expect(file + readFileSync(file, 'latin1')).not.toMatch(/secret|YTpzZWNyZXQ/);
});

test('a redirect that sets a cookie and points at itself is not replayed to itself', async () => {
  const site = await serve({
    '/': ({ headers }) => (headers.cookie ? page('Inside') : redirect('/', 302, { 'set-cookie': 'in=1' })),
  });
  const options = { cache: scratch(), replay: true };
  for (const _run of [1, 2]) expect((await collect(site.url, options)).titles).toEqual(['Inside']);
  expect(site.hits).toHaveLength(2);
});

test('an entry that was cut is fetched again', async () => {
  const site = await serve(numbered(5));
  const cache = scratch();
  await collect(site.url, { cache });
  for (const file of filesIn(cache)) truncateSync(file, 40);
  expect((await collect(site.url, { cache, replay: true })).titles).toEqual(allTitles(5));
});

test('a body that an earlier crawl did not want is fetched for one that does', async () => {
  const site = await serve({
    '/': page('Home', '/data'),
    '/data': { headers: { 'content-type': 'application/json', etag: '"1"' }, body: '[1]' },
  });
  const cache = scratch();
  await collect(site.url, { cache });
  expect((await collect(site.url, { cache, replay: true, types: '*/*' })).at('/data')?.bytes).toBe(3);
});
