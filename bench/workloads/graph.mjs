import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchOptions } from '../harness/browser.mjs';
import { start, until } from '../harness/command.mjs';
import { crawlee, isOurs, ONCE, scrapy, status } from '../harness/contenders.mjs';
import { BESIDE_PEERS, figure, MEMORY, percent, RATE, rateOf, times } from '../harness/report.mjs';
import { freePort, LOOPBACK } from '../servers/daemon.mjs';
import { delayedUrl, RELAY_DELAY_MS, serveRedis } from '../servers/redis.mjs';
import { graphCrawl, serveGraph } from '../sites/graph.mjs';

export const graph = {
  title: 'A JSON graph, on a folder and on Redis',
  needs: ['python3-scrapy', 'redis-server'],
  async setUp(bench) {
    const server = await serveGraph(bench, bench.scaled(20_000));
    const redis = await serveRedis(bench);
    const onRedis = (name, url) => ({ ...graphCrawl(name, server, '--state', url), prepare: redis.flush });
    return {
      contenders: [
        graphCrawl('antcrawl', server),
        onRedis('antcrawl on Redis', redis.url),
        onRedis(`antcrawl on Redis ${RELAY_DELAY_MS} ms away`, await delayedUrl(bench, redis)),
        crawlee('graph', server),
        scrapy('graph', server),
      ],
      columns: {
        ...BESIDE_PEERS,
        'On Redis it is': (row, rows) => (isOurs(row) ? '' : times(rateOf(rows, 'antcrawl on Redis') / row.rate)),
      },
      note: `${figure(server.size)} profiles with 20 links each. The peers keep their state in memory.`,
    };
  },
};

export const million = {
  title: 'A million profiles on a folder',
  long: true,
  async setUp(bench) {
    async function contender(size) {
      const crawl = graphCrawl(`antcrawl, ${figure(size)} profiles`, await serveGraph(bench, size));
      async function check(run) {
        await crawl.check(run);
        const { done, statusSeconds } = await status(run.cwd);
        assert.equal(done, size);
        return { statusSeconds };
      }
      return { ...crawl, check };
    }
    const small = await contender(bench.scaled(100_000));
    return {
      contenders: [small, { ...(await contender(bench.scaled(1_000_000))), runs: ONCE }],
      columns: {
        ...RATE,
        ...MEMORY,
        'Share of the first rate': ({ rate }, rows) => percent(rate / rateOf(rows, small.name)),
        '`status`, seconds': ({ statusSeconds }) => figure(statusSeconds),
      },
    };
  },
};

export const dashboard = {
  title: 'The cost of an open dashboard',
  needs: ['chromium'],
  async setUp(bench) {
    const server = await serveGraph(bench, bench.scaled(200_000));
    const port = await freePort();
    const browser = await (await import('playwright')).chromium.launch(launchOptions());
    bench.defer(() => browser.close());
    const tab = await browser.newPage();

    const url = `http://${LOOPBACK}:${port}/`;

    async function poll(contender, cwd) {
      const { exit, isRunning } = start(contender, cwd);
      let answers = 0;
      for (; isRunning(); await sleep(1000)) {
        answers += await fetch(`${url}data.json`)
          .then((response) => response.json())
          .then(
            () => 1,
            () => 0,
          );
      }
      assert.ok(answers > 0, 'the crawl ended before its dashboard was asked');
      return exit;
    }

    async function drive(contender, cwd) {
      const { exit, isRunning } = start(contender, cwd);
      await until('the dashboard', async () => !isRunning() || (await fetch(url)).ok);
      const opened = isRunning() && (await tab.goto(url)).ok();
      const run = await exit;
      await tab.goto('about:blank');
      assert.ok(opened, 'the crawl ended before its dashboard was open');
      return run;
    }

    return {
      contenders: [
        graphCrawl('antcrawl', server),
        { ...graphCrawl('antcrawl, dashboard polled', server, '--dashboard', port), drive: poll },
        { ...graphCrawl('antcrawl, dashboard in Chromium', server, '--dashboard', port), drive },
      ],
      columns: { ...RATE, 'Share of the first rate': ({ rate }, rows) => percent(rate / rateOf(rows, 'antcrawl')) },
      note: 'The JSON graph. Polled each second, as by a page on another machine, and in a Chromium that draws it on the same cores.',
    };
  },
};
