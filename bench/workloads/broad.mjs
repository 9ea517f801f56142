import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertEachOnce, exactly, range } from '../harness/checks.mjs';
import { start, until } from '../harness/command.mjs';
import { antcrawl, ONCE, OUTPUT, status } from '../harness/contenders.mjs';
import { figure, MEMORY, percent, RATE } from '../harness/report.mjs';
import { loopbackAddress, serveSite } from '../servers/generated.mjs';
import { serveManyHosts } from '../servers/many-hosts.mjs';
import { numberIn, page, titledPage } from '../sites/html.mjs';

const CONCURRENCY = 256;
const PAGES_A_HOST = 20;
const FILE_LIMIT = 1024;

const delayMsOf = (host) => (host % 10 === 9 ? 5000 : 100);

/** A host's first page links to its others. Its robots.txt is missing, and as slow as the rest. */
function slowHosts(path, host) {
  const [id, delayMs, first] = [numberIn(path), delayMsOf(host), host * PAGES_A_HOST];
  if (id === undefined) return { delayMs };
  return { id, delayMs, body: page(id, id === first ? range(PAGES_A_HOST).map((index) => first + index) : []) };
}

function writeList({ folder }, urls) {
  const file = join(folder, 'urls.txt');
  writeFileSync(file, `${urls.join('\n')}\n`);
  return file;
}

export const broad = {
  title: 'A broad crawl of slow hosts',
  async setUp(bench) {
    const hosts = range(bench.scaled(1000));
    const server = await serveSite(bench, slowHosts, hosts.map(loopbackAddress));
    const list = writeList(
      bench,
      server.urls.map((url, host) => url + host * PAGES_A_HOST),
    );
    const concurrency = bench.scaled(CONCURRENCY);
    const idealSeconds =
      hosts.reduce((sum, host) => sum + (PAGES_A_HOST + 1) * delayMsOf(host), 0) / 1000 / concurrency;
    const command = antcrawl('crawl', '--urls', list, '--concurrency', concurrency, '-o', OUTPUT);
    const check = exactly(range(hosts.length * PAGES_A_HOST), titledPage);
    return {
      contenders: [{ name: 'antcrawl', command, server, check, runs: ONCE }],
      columns: { ...RATE, ...MEMORY, 'Share of the ideal rate': ({ seconds }) => percent(idealSeconds / seconds) },
      note: `${figure(hosts.length)} hosts answer after 100 ms, a tenth of them after 5 s. With all ${concurrency} requests always in flight, their pages and robots.txt would take ${figure(idealSeconds)} s.`,
    };
  },
};

/** Waits until the state holds every URL, lets the crawl go on for `crawlMs`, and interrupts it. */
async function loadAndCrawl(contender, cwd, size, crawlMs) {
  const startedMs = performance.now();
  const { child, exit, isRunning } = start({ ...contender, endings: [0, 130] }, cwd);
  let peakFiles = 0;
  const sampler = setInterval(() => {
    if (child.exitCode === null && child.signalCode === null) {
      peakFiles = Math.max(peakFiles, readdirSync(`/proc/${child.pid}/fd`).length);
    }
  }, 250);
  try {
    const isLoaded = async () => {
      const { queued, active, done, failed, skipped } = await status(cwd);
      return queued + active + done + failed + skipped >= size;
    };
    await until('the list to load', async () => !isRunning() || isLoaded(), { everyMs: 1000, limitMs: 300_000 });
    const loadSeconds = (performance.now() - startedMs) / 1000;
    await Promise.race([exit, sleep(crawlMs, undefined, { ref: false })]);
    child.kill('SIGINT');
    return { ...(await exit), loadSeconds, peakFiles };
  } finally {
    clearInterval(sampler);
    child.kill('SIGKILL');
  }
}

export const urlList = {
  title: 'A million URLs over 100,000 hosts',
  needs: ['util-linux'],
  long: true,
  async setUp(bench) {
    const server = await serveManyHosts(bench, bench.scaled(100_000));
    const urls = range(server.urls.length * 10).map((id) => server.urls[id % server.urls.length] + id);
    const crawlMs = bench.scaled(60_000);
    const contender = {
      name: 'antcrawl',
      command: [
        'prlimit',
        `--nofile=${FILE_LIMIT}`,
        ...antcrawl('crawl', '--urls', writeList(bench, urls), '-o', OUTPUT),
      ],
      server,
      runs: ONCE,
      drive: (self, cwd) => loadAndCrawl(self, cwd, urls.length, crawlMs),
      async check({ hits, cwd }) {
        assertEachOnce('pages', hits, hits.keys());
        const { queued, active, done, failed, skipped, statusSeconds } = await status(cwd);
        assert.deepEqual(
          { known: queued + active + done, failed, skipped },
          { known: urls.length, failed: 0, skipped: 0 },
        );
        return { statusSeconds };
      },
    };
    return {
      contenders: [contender],
      columns: {
        'Loaded in, seconds': ({ loadSeconds }) => figure(loadSeconds),
        ...RATE,
        ...MEMORY,
        'Open files': ({ peakFiles }) => peakFiles,
        '`status`, seconds': ({ statusSeconds }) => figure(statusSeconds),
      },
      note: `The list is loaded and then crawled for ${figure(crawlMs / 1000)} s, with a limit of ${figure(FILE_LIMIT)} open files.`,
    };
  },
};
