import { describe, expect, test } from 'vitest';
import { crawl } from '../../src/index.ts';
import { scratch } from '../support/cli.ts';
import { allTitles, collect, startCrawl } from '../support/crawl.ts';
import { type Hit, numbered, page, redirect, serve, upTo } from '../support/site.ts';

const flat = (size: number) => page('Home', ...upTo(size).map((index) => `/${index}`));

/** A busy machine can see one request late, which shortens the next gap, but not the time that all of them take. */
function expectPaced(hits: Hit[], gapMs: number) {
  expect(hits[hits.length - 1].atMs - hits[0].atMs).toBeGreaterThan((hits.length - 2) * gapMs);
}

describe('robots.txt', () => {
  test('is read once, also over several runs, and holds on every hop', async () => {
    const site = await serve({
      '/robots.txt': 'User-agent: antcrawl\nDisallow: /secret',
      '/': page('Home', '/secret/a', '/door', '/open'),
      '/door': redirect('/secret/b'),
      '/open': page('Open'),
    });
    const state = scratch();
    await collect(site.url, { state, maxPages: 1 });
    const { summary } = await collect(site.url, { state });
    expect([site.paths(), site.count('/robots.txt')]).toEqual([['/', '/door', '/open'], 1]);
    expect(summary.skipsByReason).toEqual({ robots: 2 });
  });

  test('that forbids the start URL is named, with the flag that ignores it', async () => {
    const site = await serve({ '/robots.txt': 'User-agent: *\nDisallow: /', '/': page('Home') });
    const { code, stderr } = await startCrawl([site.url]).result();
    expect([code, stderr]).toEqual([1, expect.stringMatching(/robots\.txt forbids.*--no-robots/)]);
    expect((await startCrawl([site.url, '--no-robots']).result()).titles).toEqual(['Home']);
  });

  test('that keeps failing is tried once for the whole origin, whose requests then fail', async () => {
    const up = await serve({ '/': page('Home') }, '127.0.0.2');
    const down = await serve({ '/robots.txt': { status: 500 } });
    const { summary } = await collect([up.url, ...upTo(30).map((index) => down.url + index)]);
    expect([summary.failuresByCode, down.count('/robots.txt'), down.hits]).toEqual([{ ROBOTS_UNREACHABLE: 30 }, 3, []]);
  });

  test('that never ends is read up to its limit', async () => {
    const site = await serve({
      '/robots.txt': (_, response) =>
        void response.write(`User-agent: *\nDisallow: /secret\n${'# filler\n'.repeat(100_000)}`),
      '/': page('Home', '/secret'),
    });
    expect((await collect(site.url)).summary).toMatchObject({ done: 1, skipsByReason: { robots: 1 } });
  });

  test('that answers 429 is no permission', async () => {
    const site = await serve({ '/robots.txt': { status: 429 }, '/': page('Home') });
    await expect(collect(site.url)).rejects.toMatchObject({ code: 'ROBOTS_UNREACHABLE' });
  });

  test('is not blamed for a host that refuses connections', async () => {
    const site = await serve({});
    site.server.close();
    await expect(collect(site.url)).rejects.toMatchObject({
      code: 'CONNECTION',
      message: expect.not.stringContaining('robots'),
    });
  });

  test('sets the pace with Crawl-delay', async () => {
    const site = await serve({ ...numbered(8), '/robots.txt': 'User-agent: *\nCrawl-delay: 0.1' });
    await collect(site.url);
    expectPaced(site.hits, 100);
  });
});

describe('the pace', () => {
  test('holds for redirects and retries', async () => {
    const site = await serve({
      '/': page('Home', '/a', '/b', '/c'),
      '*': ({ path, n }) => (path.length === 2 ? redirect(`${path}/`) : n < 2 ? { status: 500 } : page(path)),
    });
    expect((await collect(site.url, { delay: 60 })).titles).toHaveLength(4);
    expectPaced(site.hits, 60);
  });

  test("holds on the host that other hosts' redirects lead to", async () => {
    const target = await serve({ '*': { delayMs: 20, body: page('Target') } });
    const doors = await Promise.all(
      upTo(8).map((index) => serve({ '*': redirect(target.url + index) }, `127.0.1.${index + 1}`)),
    );
    const { titles } = await collect(
      doors.map(({ url }) => url),
      { hostConcurrency: 1, allowPrivate: true },
    );
    expect([titles.length, target.load.peak]).toEqual([8, 1]);
  });

  test('holds over two processes on one folder', async () => {
    const [busy, paced] = [await serve(numbered(150, 20)), await serve(numbered(15))];
    for (const args of [[busy.url], [paced.url, '--delay', '80ms']]) {
      const state = scratch();
      await Promise.all(upTo(2).map(() => startCrawl([...args, '--state', state, '--concurrency', 3]).result()));
    }
    expect([busy.hits.length, busy.load.peak, busy.count('/robots.txt')]).toEqual([150, 4, 1]);
    expectPaced(paced.hits, 80);
  });

  test('pauses a host for its Retry-After, and no other', async () => {
    const strict = await serve({
      '/': flat(12),
      '*': () => (strict.hits.length === 2 ? { status: 429, headers: { 'retry-after': '1' } } : page('Page')),
    });
    const other = await serve(numbered(30), '127.0.0.2');
    const { titles } = await collect([strict.url, other.url], { hostConcurrency: 1 });
    expect(titles).toHaveLength(43);
    expect(strict.hits[2].atMs - strict.hits[1].atMs).toBeGreaterThan(990);
    expect(other.hits[5].atMs).toBeLessThan(strict.hits[2].atMs);
  });

  test('keeps the Retry-After of any status that is retried', async () => {
    const site = await serve({
      '/': ({ n }) => (n < 2 ? { status: 403, headers: { 'retry-after': '1' } } : page('Home')),
    });
    await collect(site.url, { retryStatus: 403 });
    expect(site.hits[1].atMs - site.hits[0].atMs).toBeGreaterThan(990);
  });

  test('backs off from a host whose probes get no HTTP, and gives it up', async () => {
    const site = await serve({
      '/': ({ method }, response) => (method === 'HEAD' ? void response.socket?.end('nonsense\r\n\r\n') : flat(50)),
      '*': { status: 502 },
    });
    const { summary } = await collect(site.url);
    expect([summary.failed, site.count('/') < 20]).toEqual([50, true]);
  });

  test('adapts to a rate limit, which costs no page even with no retries', async () => {
    const pages = numbered(60)['*'];
    let lastAtMs = 0;
    const site = await serve({
      '*': (hit) => {
        if (hit.atMs - lastAtMs < 25) return { status: 429 };
        lastAtMs = hit.atMs;
        return pages(hit);
      },
    });
    expect((await collect(site.url, { retries: 0, retryDelay: 100 })).titles).toEqual(allTitles(60));
    expect(site.hits.length).toBeLessThan(100);
  });

  test.each([429, 503])('outlasts a limit whose window stays closed for many retries: %i', async (status) => {
    let [windowEndsAtMs, served] = [0, 0];
    const site = await serve({
      '/': flat(25),
      '*': ({ atMs }) => {
        if (atMs > windowEndsAtMs) [windowEndsAtMs, served] = [atMs + 1000, 0];
        return served++ < 12 ? page('Page') : { status };
      },
    });
    expect((await collect(site.url)).titles).toHaveLength(26);
  });

  test('ends although every page but the first is limited for good', async () => {
    const site = await serve({ '/': flat(30), '*': { status: 429 } });
    expect((await collect(site.url)).summary).toMatchObject({ ending: 'finished', done: 1, failed: 30 });
  });

  test('probes a host that is down, and loses none of its queue', async () => {
    let downUntilMs = 0;
    const site = await serve({
      '/': flat(100),
      '*': () => page('Page'),
    });
    site.server.prependListener('request', (request) => {
      if (site.hits.length === 20) downUntilMs = performance.now() + 1500;
      if (performance.now() < downUntilMs) request.socket.destroy();
    });
    expect((await collect(site.url, { retryDelay: 20 })).titles).toHaveLength(101);
    expect(site.hits.length).toBeLessThan(150);
  });

  test('waits out a short outage that spares the first page', async () => {
    const site = await serve({
      '/': flat(20),
      '*': ({ atMs }) => (atMs - site.hits[1].atMs < 1500 ? { status: 503 } : page('Page')),
    });
    expect((await collect(site.url)).titles).toHaveLength(21);
  });

  test('waits for a host that goes away with only one page to do', async () => {
    const site = await serve({
      '/': ({ n }, response) => {
        if (n > 1) return page('Home');
        site.server.close();
        setTimeout(() => site.server.listen(site.port, '127.0.0.1'), 1000);
        response.setHeader('connection', 'close');
        return page('Home', '/last');
      },
      '/last': page('Last'),
    });
    expect((await collect(site.url)).titles).toEqual(['Home', 'Last']);
  });

  test('does not wait for a port that has never answered, although another of its host has', async () => {
    const closed = await serve({});
    closed.server.close();
    const site = await serve({ '/': page('Home', closed.url) });
    const run = crawl(site.url, {
      state: scratch(),
      retryDelay: 10,
      robots: false,
      checkExternal: true,
      allowPrivate: true,
    });
    const attempts: number[] = [];
    await run.on('failure', (failure) => attempts.push(failure.attempts)).done;
    expect(attempts).toEqual([3]);
  });

  test('tells a run of broken pages from a host that is down', async () => {
    const site = await serve({
      '/': flat(40),
      '*': ({ path }) => (Number(path.slice(1)) < 30 ? { status: 502 } : page('Page')),
    });
    const { titles, summary } = await collect(site.url, { retries: 0 });
    expect([titles.length, summary.failed]).toEqual([11, 30]);
  });

  test('gives up a host that was never there, without trying its whole queue', async () => {
    const [site, gone] = [await serve({ '/': page('Home') }), await serve({}, '127.0.0.2')];
    gone.server.close();
    const { summary } = await collect([site.url, ...upTo(500).map((index) => gone.url + index)], {
      robots: false,
      retryDelay: 50,
    });
    expect(summary.failuresByCode).toEqual({ CONNECTION: 500 });
  });

  test('lets no slow hosts hold up a quick one', async () => {
    const slow = await Promise.all(
      upTo(3).map((index) => serve({ '*': { delayMs: 500, body: page('Slow') } }, `127.0.1.${index + 1}`)),
    );
    const quick = await serve(numbered(100), '127.0.1.9');
    const starts = [...slow.flatMap(({ url }) => upTo(100).map((index) => url + index)), quick.url];
    const child = startCrawl([...starts, '--concurrency', 4]);
    await quick.reached(100);
    child.kill();
    expect(slow.flatMap(({ hits }) => hits).length).toBeLessThan(60);
  });
});
