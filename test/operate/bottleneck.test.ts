import { expect, onTestFinished, test } from 'vitest';
import { progressText } from '../../src/cli/progress-text.ts';
import { type CrawlOptions, crawl } from '../../src/index.ts';
import { findBottleneck } from '../../src/report/bottleneck.ts';
import { explainHosts } from '../../src/report/hosts.ts';
import type { Status } from '../../src/report/status.ts';
import { liveWorkers } from '../../src/report/workers.ts';
import { scratch } from '../support/cli.ts';
import { type Handler, numbered, page, serve, upTo } from '../support/site.ts';
import { opened } from './support.ts';

const home = page('home', ...upTo(500).map((index) => `/${index}`));
const slow = { delayMs: 100, body: page('slow') };
const robots = (body: string) => ({ '/robots.txt': { headers: { 'content-type': 'text/plain' }, body } });

/** Waits until the progress line of a crawl matches, at 80 columns. */
async function expectLine(handlers: Record<string, Handler>, options: CrawlOptions, pattern: RegExp) {
  const [site, state] = [await serve({ '/': home, '*': slow, ...handlers }), scratch()];
  const run = crawl(site.url, { state, ...options });
  await new Promise((resolve) => run.on('progress', resolve));
  const stored = await opened({ state });
  await expect.poll(async () => progressText(await stored.status(), 0, 79), { timeout: 20_000 }).toMatch(pattern);
  await run.stop();
}

test.each<[string, Record<string, Handler>, CrawlOptions, RegExp]>([
  ['the host limit', {}, {}, /host limit of 4 \(--host-concurrency\)/],
  ['the host limit, where the delay is too short to matter', {}, { delay: 1 }, /host limit of 4/],
  ['the concurrency', {}, { concurrency: 2 }, /limit of 2 at once \(--concurrency\)/],
  ['a delay', {}, { delay: '1s' }, /--delay of 1.0s/],
  ['a Crawl-delay', robots('User-agent: *\nCrawl-delay: 20'), { delay: 5 }, /Crawl-delay of 20.0s/],
  ['a Retry-After', { '/5': { status: 429, headers: { 'retry-after': '600' } } }, {}, /Retry-After, 9m \d+s left/],
  ['a back-off', { '*': { status: 502 } }, { retryDelay: '20s' }, /back-off after errors, \d/],
  [
    'a host that has slowed it',
    { '*': ({ path }) => (path.endsWith('5') ? { ...slow, status: 429 } : slow) },
    { retryDelay: '20s' },
    /slowed to one in/,
  ],
  ['retries', { '/': page('home', '/a'), '/a': { status: 500 } }, { retryDelay: '20s' }, /--retry-delay/],
])('a crawl says that it is held back by %s', (_, handlers, options, pattern) =>
  expectLine(handlers, options, pattern),
);

test('a crawl says that it is held back by a slow reader', async () => {
  const [site, state] = [await serve(numbered(5000)), scratch()];
  const reader = crawl(site.url, { state })[Symbol.asyncIterator]();
  await reader.next();
  onTestFinished(async () => void (await reader.return?.()));
  const stored = await opened({ state });
  await expect.poll(async () => progressText(await stored.status(), 0), { timeout: 20_000 }).toMatch(/a slow reader/);
});

const report = { rate: 10, running: 2, concurrency: 128, hostConcurrency: 4, delayMs: 0, awaitsReader: false };
const remote = (id: string, silentMs: number) => ({
  id,
  machine: 'elsewhere',
  pid: 0,
  leaseMs: 30_000,
  silentMs,
  report: JSON.stringify(report),
});

test('a silent worker has no rate and holds the crawl back, until its lease ends', () => {
  const workers = liveWorkers([remote('expired', 30_001), remote('silent', 5000)]);
  expect(workers).toMatchObject([{ id: 'silent', rate: 0, running: 0 }]);
  expect(findBottleneck({ active: 2 }, workers, [])).toMatchObject({ cause: 'silent-worker' });
});

test('a worker with nothing to do says that it waits for the others', () => {
  const workers = liveWorkers([
    { ...remote('a', 0), report: JSON.stringify({ ...report, running: 0 }) },
    remote('b', 0),
  ]);
  const status = { done: 1200, records: 1200, queued: 0, active: 2, failed: 0, rate: 20, workers, bottleneck: null };
  expect(progressText(status as Status, 61_000)).toBe(
    '1m 1s: 1,200 done, 2 to do, 2 workers, 20/s | waiting for other workers',
  );
});

test('a host is at its limit also when its whole queue has been claimed', () => {
  const host = { host: 'a.test', queued: 0, slots: 4, waitMs: 0, pace: undefined };
  const reasonWith = (active: number) => explainHosts([host], liveWorkers([remote('a', 0)]), active)[0].reason;
  expect([reasonWith(4), reasonWith(60)]).toEqual([null, 'host-limit']);
});

test('a narrow line drops counts before it drops the flag', () => {
  const workers = liveWorkers([remote('a', 0)]);
  const hosts = explainHosts([{ host: 'a.test', queued: 9, slots: 4, waitMs: 0, pace: undefined }], workers, 4);
  const bottleneck = findBottleneck({ queued: 9 }, workers, hosts);
  const status = {
    done: 12_000_000,
    records: 5,
    queued: 90_000_000,
    active: 4,
    failed: 7000,
    rate: 2500,
    workers,
    bottleneck,
  };
  expect(progressText(status as Status, 0, 79)).toBe('12,000,000 done, 2,500/s | host limit of 4 (--host-concurrency)');
});
