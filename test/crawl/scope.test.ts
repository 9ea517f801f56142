import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { antcrawl, parseLines, scratch } from '../support/cli.ts';
import { allTitles, collect } from '../support/crawl.ts';
import { type Handler, numbered, page, redirect, serve } from '../support/site.ts';

const echo: Record<string, Handler> = { '*': ({ path }) => page(path) };

describe('scope', () => {
  test('neither a link nor a redirect leaves the site', async () => {
    const other = await serve(echo, '127.0.0.2');
    const site = await serve({ '/': page('Home', other.url, '/out'), '/out': redirect(other.url) });
    const { summary } = await collect(site.url, { allowPrivate: true });
    expect([other.load.connections, summary.skipsByReason]).toEqual([0, { scope: 1 }]);
  });

  test("a link to another start URL's site is followed", async () => {
    const other = await serve(echo, '127.0.0.2');
    const site = await serve({ '/': page('Home', `${other.url}linked`) });
    expect((await collect([site.url, other.url])).titles).toEqual(['/', '/linked', 'Home']);
  });

  test.each(['/docs', '/docs/', '/docs/index.html'])('the path scope of %s is /docs/', async (start) => {
    const site = await serve({ ...echo, [start]: page('Start', '/docs/a/b', '/docs-old/a', '/blog/') });
    expect((await collect(site.origin + start, { scope: 'path' })).titles).toEqual(['/docs/a/b', 'Start']);
  });

  test('the domain scope takes subdomains, and not the neighbours under a public suffix', async () => {
    const site = await serve({
      '/': () => page('Home', ...['shop.a.co.uk', 'b.co.uk'].map((host) => `http://${host}:${site.port}/${host}`)),
      ...echo,
    });
    const options = { scope: 'domain', resolve: `*:${site.port}:127.0.0.1`, allowPrivate: true } as const;
    expect((await collect(`http://a.co.uk:${site.port}/`, options)).titles).toEqual(['/shop.a.co.uk', 'Home']);
  });

  test("the site that a start URL redirects to joins the scope, without the user's secrets", async () => {
    const moved = await serve(numbered(20), '127.0.0.2');
    const site = await serve({ '/': redirect(moved.url) });
    const { titles } = await collect(site.url, {
      allowPrivate: true,
      headers: { 'x-key': 'secret' },
      cookie: 'a=secret',
    });
    expect(titles).toEqual(allTitles(20));
    expect(JSON.stringify(site.hits)).toContain('secret');
    expect(JSON.stringify(moved.hits)).not.toContain('secret');
  });

  test('exclude holds for the target of a redirect', async () => {
    const site = await serve({ '/': page('Home', '/bye'), '/bye': redirect('/logout') });
    const { summary } = await collect(site.url, { exclude: '/logout' });
    expect([site.count('/logout'), summary.skipsByReason]).toEqual([0, { excluded: 1 }]);
  });

  test('checkExternal asks once and follows nothing there, but does where a link leads back', async () => {
    const other = await serve(
      { '/': page('Other', '/deeper'), '/back': () => redirect(`${site.url}inside`) },
      '127.0.0.2',
    );
    const site = await serve({
      '/': page('Home', other.url, `${other.url}gone`, `${other.url}back`),
      '/inside': page('Inside', '/more', other.url),
      '/more': page('More'),
    });
    const { titles, at } = await collect(site.url, { checkExternal: true, allowPrivate: true });
    expect(titles).toEqual(['Home', 'Inside', 'More', 'Other']);
    expect([other.paths(), at('/gone')?.status]).toEqual([['/', '/back', '/gone'], 404]);
  });

  test('a private address that the user did not name is never connected to', async () => {
    const inner = await serve(echo, '127.0.0.2');
    const site = await serve({ '/': page('Home', `${inner.url}admin`, '/out'), '/out': redirect(inner.url) });
    const { summary, at } = await collect(site.url, { scope: 'any' });
    expect([inner.load.connections, summary.failuresByCode]).toEqual([0, { PRIVATE_ADDRESS: 2 }]);
    expect(at('/admin')?.error).toBe('PRIVATE_ADDRESS');
  });

  test('traps are skipped and counted', async () => {
    const site = await serve({ '/': page('Home', '/x/', `/${'y'.repeat(9000)}`), '*': page('Loop', 'x/') });
    expect((await collect(site.url)).summary.skipsByReason).toEqual({ 'long-url': 1, 'repeating-path': 1 });
  });
});

describe('a URL list', () => {
  test('may come from stdin, and its repeats are counted', async () => {
    const site = await serve(echo);
    const input = `${site.url}a\n${site.url}b\n${site.url}a\n`;
    const { stdout, stderr } = await antcrawl(['crawl', '--urls', '-'], { input }).exit;
    expect(stderr).toMatch(/repeat an earlier one.*: 1\./);
    expect(
      parseLines(stdout)
        .map(({ title }) => title)
        .sort(),
    ).toEqual(['/a', '/b']);
  });

  test('with a bad row has a failure that names the line, and the rest is crawled', async () => {
    const site = await serve(echo);
    const urls = join(scratch(), 'list.txt');
    writeFileSync(urls, `${site.url}a\nhttp://[oops\n${site.url}b\n`);
    const { titles, records } = await collect([], { urls });
    expect(titles).toEqual(['/a', '/b']);
    expect(records.at(-1)).toMatchObject({ url: 'http://[oops', error: 'INVALID_URL' });
  });
});

test.each([' - my site', '\tMy site'])(
  'a row that only begins like a URL (%j) harms no other of that host',
  async (rest) => {
    const site = await serve(echo);
    const urls = join(scratch(), 'list.txt');
    writeFileSync(urls, `${site.url}a\n${site.url}b\nhttp://127.0.0.1${rest}\n${site.url}c\n`);
    const { titles, summary } = await collect([], { urls, maxTime: '20s' });
    expect([titles, summary.ending]).toEqual([['/a', '/b', '/c'], 'finished']);
  },
);

test("the headers of follow go to the page's own site alone", async () => {
  const other = await serve(echo, '127.0.0.2');
  const site = await serve({ ...echo, '/': page('Home', '/own', other.url) });
  const routes = { page: ({ follow }) => follow(undefined, { headers: { authorization: 'secret' } }) };
  await collect({ start: site.url, routes }, { scope: 'any', allowPrivate: true });
  expect([site.hits[1].headers.authorization, other.hits[0].headers.authorization]).toEqual(['secret', undefined]);
});

describe('sitemaps', () => {
  const xml = (body: string) => ({ headers: { 'content-type': 'application/xml' }, body });
  const urlset = (...urls: string[]) =>
    `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;

  test('that robots.txt lists are each read once, and only their pages in scope are crawled', async () => {
    const site = await serve({
      ...echo,
      '/robots.txt': () => `Sitemap: ${site.url}all.xml\nSitemap: ${site.url}pages.gz`,
      '/all.xml': () =>
        xml(
          `<sitemapindex><sitemap><loc>${site.url}all.xml</loc></sitemap><sitemap><loc>${site.url}pages.gz</loc></sitemap></sitemapindex>`,
        ),
      '/pages.gz': () => ({
        headers: { 'content-type': 'application/gzip' },
        body: gzipSync(urlset(`${site.url}hidden`, 'http://127.0.0.2:1/')),
      }),
    });
    const { records } = await collect(site.url, { sitemaps: true });
    expect([records.length, site.paths()]).toEqual([2, ['/', '/all.xml', '/hidden', '/pages.gz']]);
  });

  test('are looked for at /sitemap.xml, where finding none is no failure', async () => {
    const has = await serve({ ...echo, '/sitemap.xml': () => xml(urlset(`${has.url}hidden`)) });
    const [hasPage, hasNothing] = [await serve(echo), await serve({ '/': page('/') })];
    const { titles, summary } = await collect([has.url, hasPage.url, hasNothing.url], { sitemaps: true });
    expect([titles, summary.failed]).toEqual([['/', '/', '/', '/hidden'], 0]);
  });

  test('as a start URL give their pages depth 0', async () => {
    const site = await serve({ '/sitemap.xml': () => xml(urlset(`${site.url}a`)), '/a': page('A', '/b') });
    expect((await collect(`${site.url}sitemap.xml`, { maxDepth: 0 })).titles).toEqual(['A']);
  });

  test('give a page depth 1, although a longer way to it was found first', async () => {
    const site = await serve({
      '/sitemap.xml': () => ({ ...xml(urlset(`${site.url}listed`)), delayMs: 300 }),
      '/': page('Home', '/a'),
      '/a': page('A', '/listed'),
      '/listed': page('Listed', '/last'),
      '/last': page('Last'),
    });
    expect((await collect(site.url, { sitemaps: true, maxDepth: 2 })).titles).toEqual(['A', 'Home', 'Last', 'Listed']);
  });

  test('that nest without end are cut', async () => {
    const index = () =>
      xml(`<sitemapindex><sitemap><loc>${site.url}${site.hits.length}.xml</loc></sitemap></sitemapindex>`);
    const site = await serve({ '/': page('Home'), '*': index });
    expect((await collect(site.url, { sitemaps: true })).summary.failuresByCode).toEqual({ TOO_LARGE: 1 });
  });

  test('do not swallow a start URL that is other XML', async () => {
    const site = await serve({ '/feed': xml('<items><item>one</item></items>') });
    const recipe = {
      start: `${site.url}feed`,
      routes: { feed: ({ page, emit }) => emit({ title: page.$('item').text() }) },
    };
    expect((await collect(recipe, { sitemaps: true })).titles).toEqual(['one']);
  });
});
