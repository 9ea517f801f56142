import { existsSync } from 'node:fs';
import { type IncomingMessage, type RequestOptions, request } from 'node:http';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { History } from '../../src/dashboard/history.ts';
import { serveDashboard } from '../../src/dashboard/server.ts';
import { crawl } from '../../src/index.ts';
import { LatestFailures } from '../../src/report/logs.ts';
import { openExisting } from '../../src/report/state.ts';
import { openStore } from '../../src/store/open-store.ts';
import { failed, job, joinAs } from '../store/driver.ts';
import { scratch } from '../support/cli.ts';
import { collect } from '../support/crawl.ts';
import { lacks } from '../support/programs.ts';
import { DURABLE, startRedis, until } from '../support/redis.ts';
import { numbered, page, serve, upTo } from '../support/site.ts';
import { brokenSite, commandsOn, dashboardUrl, gatedSite } from './support.ts';

const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

async function get(url: string, options: RequestOptions = {}) {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, options, resolve).on('error', reject).end();
  });
  return { status: response.statusCode, headers: response.headers, body: (await response.toArray()).join('') };
}

const metricsMatch = (url: string, pattern: RegExp) =>
  until(async () => pattern.test((await get(`${url}metrics`)).body));

async function dashboardOfBrokenSite() {
  const [site, state] = [await brokenSite(), scratch()];
  await collect(site.url, { state, retries: 0 });
  const store = await openExisting({ state });
  onTestFinished(() => store.close());
  const dashboard = await serveDashboard(store, 0);
  onTestFinished(() => dashboard.close());
  return dashboard.url;
}

test.skipIf(lacks('chromium'))('the page follows a crawl in a browser, and crawled text stays text', async () => {
  const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
  const site = await gatedSite(200, 20);
  const routes = {
    page({ page, emit, follow, enqueue }) {
      emit({ url: page.url, markup, link: 'javascript:document.title=1', [markup]: 1 });
      follow();
      if (page.title === '0') enqueue({ url: '/999', route: markup, priority: 1 });
    },
    [markup]() {
      throw new Error(markup);
    },
  };
  const run = crawl({ start: site.url, routes }, { state: scratch(), dashboard: true, retries: 0 });
  const url = await new Promise<string>((resolve) => run.on('notice', (text) => resolve(text.replace(/.* /, ''))));
  const executablePath = process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  const browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
  onTestFinished(() => browser.close());
  const tab = await browser.newPage({ viewport: { width: 360, height: 800 } });
  const [faults, requested]: string[][] = [[], []];
  tab.on('console', (message) => faults.push(message.text()));
  tab.on('pageerror', (error) => faults.push(error.message));
  tab.on('request', (request) => requested.push(request.url()));
  const shows = (selector: string, text: string) =>
    expect.poll(() => tab.textContent(selector), { timeout: 20_000 }).toContain(text);

  await tab.goto(url);
  await shows('.done .count', '19');
  await shows('#phase', 'Running');
  await shows('#hosts', 'host limit of 4 (--host-concurrency)');
  await shows('#workers', `-${process.pid}-`);
  for (const id of ['#failures', '#records', '#routes']) await shows(id, markup);
  const links = (selector: string) => tab.$$eval(`${selector} a`, (all) => all.map((a) => a.getAttribute('href')));
  expect(await links('#failures')).toEqual([`${site.url}999`, site.url]);
  expect((await links('#records')).map((link) => new URL(link).origin)).toEqual(Array(8).fill(site.origin));
  expect([await tab.locator('main img, main script').count(), await tab.locator('canvas').count()]).toEqual([0, 2]);
  expect(await tab.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect([faults, requested.filter((each) => !each.startsWith(url))]).toEqual([[], []]);

  site.release();
  await run.done;
  await shows('#phase', 'Disconnected');
  await shows('#records', markup);
});

test('only GET under a loopback name is answered, with a strict policy', async () => {
  const url = await dashboardOfBrokenSite();
  const statusOf = async (options: RequestOptions) => (await get(`${url}data.json`, options)).status;
  for (const host of ['other.example', 'localhost.other.example', 'other.example:80', '127.0.0.1.other.example']) {
    expect(await statusOf({ headers: { host } })).toBe(403);
  }
  expect(await statusOf({ headers: { host: 'localhost:9000' } })).toBe(200);
  for (const method of ['POST', 'PUT', 'DELETE', 'OPTIONS']) expect(await statusOf({ method })).toBe(405);
  for (const path of ['/../server.js', '//', 'constructor'])
    expect(await statusOf({ path })).toBeGreaterThanOrEqual(400);
  const policy = (await get(url)).headers['content-security-policy'];
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(policy).not.toContain('unsafe');
});

test('metrics count by state, code, reason and route, and name no host', async () => {
  const { body, headers } = await get(`${await dashboardOfBrokenSite()}metrics`);
  expect(headers['content-type']).toBe('text/plain; version=0.0.4; charset=utf-8');
  expect(body.split('\n')).toEqual(
    expect.arrayContaining([
      '# TYPE antcrawl_pages_total counter',
      'antcrawl_pages_total 2',
      'antcrawl_finished 1',
      'antcrawl_requests{state="queued"} 0',
      'antcrawl_failures{code="TRUNCATED"} 1',
      'antcrawl_skips_total{reason="robots"} 1',
      'antcrawl_route_records_total{route="page"} 2',
    ]),
  );
  expect(body).not.toContain('127.0.0.1');
});

test('a port in use is a clear error, before anything is fetched', async () => {
  const site = await serve({ '/': page('home') });
  const { code, stderr } = await commandsOn().run('crawl', site.url, '--dashboard', site.port);
  expect([code, site.hits.length]).toEqual([2, 0]);
  expect(stderr).toContain(`--dashboard: port ${site.port} is in use`);
});

test('status --dashboard goes on with the crawl that replaces a discarded one', async () => {
  const [site, state] = [await serve(numbered(9)), scratch()];
  await collect(site.url, { state, maxPages: 2 });
  const child = commandsOn(state).start('status', '--dashboard');
  const url = await dashboardUrl(child);
  await metricsMatch(url, /^antcrawl_pages_total 2$/m);
  await collect(site.url, { state, fresh: true });
  await metricsMatch(url, /^antcrawl_pages_total 9$/m);
  child.kill('SIGINT');
  expect((await child.exit).code).toBe(130);
});

test.skipIf(lacks('redis-server'))('the dashboard says that Redis is away, and goes on when it is back', async () => {
  const [site, redis] = [await serve(numbered(9)), await startRedis({ args: DURABLE })];
  await collect(site.url, { state: redis.url });
  const url = await dashboardUrl(commandsOn(redis.url).start('status', '--dashboard'));
  await redis.kill();
  await metricsMatch(url, /^antcrawl_up 0\s*$/m);
  expect(JSON.parse((await get(`${url}data.json`)).body)).toMatchObject({ done: 9, problem: expect.any(String) });
  await redis.start();
  await metricsMatch(url, /^antcrawl_pages_total 9$/m);
});

test('the latest failures are found in a few reads, also after a retry has taken some out', async () => {
  const store = await openStore({ state: scratch(), create: true });
  onTestFinished(() => store.close());
  const worker = await joinAs(store);
  async function fail(first: number, count: number, code: string) {
    await store.seed(
      upTo(count).map((index) => job(JSON.stringify({ url: first + index }))),
      [],
    );
    await worker.sync({ outcomes: (await worker.claimAll()).jobs.map((each) => failed(each, code)) });
  }
  const log = vi.spyOn(store, 'log');
  const latest = new LatestFailures(store, 3);
  const urls = async () => (await latest.read()).map(({ url }) => url);

  expect(await urls()).toEqual([]);
  await fail(0, 5000, 'DNS');
  expect(await urls()).toEqual([4999, 4998, 4997]);
  expect(log.mock.calls.reduce((sum, [, , limit]) => sum + limit, 0)).toBeLessThan(150);
  await fail(5000, 2, 'TLS');
  expect(await urls()).toEqual([5001, 5000, 4999]);
  await store.retry(['TLS']);
  expect(await urls()).toEqual([4999, 4998, 4997]);
});

test('the charts keep a whole day in a bounded number of even points', () => {
  const history = new History();
  for (const second of upTo(86_400)) history.add({ atMs: 1000 * second, rate: second % 2, queued: second });
  const { atMs, rate, queued } = history.series;
  expect(atMs.length).toBeLessThanOrEqual(300);
  expect([atMs[0], atMs[1] - atMs[0], queued[0], rate[100]].map((value) => +value.toFixed(1))).toEqual([
    255_500, 512_000, 255.5, 0.5,
  ]);
  expect(atMs.at(-1)).toBeGreaterThan(86_000_000);
});
