import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertEachOnce, assertRecords, range } from '../harness/checks.mjs';
import { start } from '../harness/command.mjs';
import { antcrawl, CONNECTIONS, ONCE, OUTPUT } from '../harness/contenders.mjs';
import { figure, megabytes, RATE, rateOf, times } from '../harness/report.mjs';
import { delayedUrl, RELAY_DELAY_MS, serveCluster, serveRedis } from '../servers/redis.mjs';
import { GRAPH_RECIPE, profileId, serveGraph } from '../sites/graph.mjs';

const WORKERS = 4;
const LATENCY_MS = 100;
const KILLS = 24;
const LEAST_KILLS = 20;

/** One of several workers. The host's limit holds for the whole fleet, so it leaves room for all of them. */
function worker(name, server, state) {
  const limits = ['--concurrency', CONNECTIONS, '--host-concurrency', CONNECTIONS * WORKERS];
  const command = antcrawl('crawl', GRAPH_RECIPE, '--state', state, '--no-output', ...limits);
  return { name, command, env: { START_URL: server.url }, server, runs: ONCE };
}

async function assertExport(state, size, cwd) {
  await start({ command: antcrawl('export', '--state', state, '-o', OUTPUT) }, cwd).exit;
  await assertRecords(cwd, range(size), profileId);
}

/** Waits for every worker. One that fails takes the others with it, so that none is left running. */
async function allEnded(workers) {
  try {
    return await Promise.all(workers.map(({ exit }) => exit));
  } finally {
    for (const { child } of workers) child.kill('SIGKILL');
  }
}

export const fleet = {
  title: 'Workers on Redis, where latency is the limit',
  needs: ['redis-server'],
  async setUp(bench) {
    const redis = await serveRedis(bench);
    async function contender(name, workers, state) {
      const server = await serveGraph(bench, workers * bench.scaled(6000), LATENCY_MS);
      return {
        ...worker(name, server, state),
        prepare: redis.flush,
        async drive(self, cwd) {
          const runs = await allEnded(range(workers).map(() => start(self, cwd)));
          return { seconds: Math.max(...runs.map(({ seconds }) => seconds)) };
        },
        async check({ hits, cwd }) {
          assertEachOnce('pages', hits, range(server.size));
          await assertExport(redis.url, server.size, cwd);
        },
      };
    }
    const alone = await contender('antcrawl, 1 worker', 1, redis.url);
    return {
      contenders: [
        alone,
        await contender(`antcrawl, ${WORKERS} workers`, WORKERS, redis.url),
        await contender(`antcrawl, 1 worker, Redis ${RELAY_DELAY_MS} ms away`, 1, await delayedUrl(bench, redis)),
      ],
      columns: { ...RATE, 'Against 1 worker': ({ rate }, rows) => times(rate / rateOf(rows, alone.name)) },
      note: `The JSON graph, answering after ${LATENCY_MS} ms, with ${CONNECTIONS} requests in flight for each worker.`,
    };
  },
};

/** Kills a random worker at a random point in each stretch of the crawl, and restarts the busiest node halfway. */
async function crawlThroughFaults(contender, cwd, nodes) {
  const { server } = contender;
  const startedMs = performance.now();
  const launch = () => start({ ...contender, endings: [0, 'SIGKILL'] }, cwd);
  const workers = range(WORKERS).map(launch);
  const killed = [];
  const allRunning = () => workers.every(({ isRunning }) => isRunning());
  let restarts = 0;

  while (killed.length < KILLS) {
    const duePages = (server.size * (killed.length + Math.random())) / (KILLS + 2);
    while (allRunning() && server.pagesServed() < duePages) await sleep(20);
    if (!allRunning()) break;
    const victim = Math.floor(Math.random() * WORKERS);
    workers[victim].child.kill('SIGKILL');
    killed.push(workers[victim]);
    workers[victim] = launch();
    if (killed.length === KILLS / 2) {
      const memory = await Promise.all(nodes.map((node) => node.memoryBytes()));
      await nodes[memory.indexOf(Math.max(...memory))].killAndRestart();
      restarts++;
    }
  }
  const runs = await allEnded([...workers, ...killed]);
  const seconds = (performance.now() - startedMs) / 1000;
  assert.ok(killed.length >= LEAST_KILLS, `the crawl ended after only ${killed.length} kills`);
  return { seconds, kills: killed.length, restarts, peakBytes: Math.max(...runs.map(({ peakBytes }) => peakBytes)) };
}

export const cluster = {
  title: 'A million profiles on a Redis Cluster, through kills and a restart',
  needs: ['redis-server'],
  long: true,
  async setUp(bench) {
    const server = await serveGraph(bench, bench.scaled(1_000_000));
    const nodes = await serveCluster(bench);
    const state = nodes[0].url;
    const contender = {
      ...worker(`antcrawl, ${WORKERS} workers`, server, state),
      drive: (self, cwd) => crawlThroughFaults(self, cwd, nodes),
      async check({ hits, cwd }) {
        const nodeBytes = await Promise.all(nodes.map((node) => node.memoryBytes()));
        await assertExport(state, server.size, cwd);
        return { refetched: sum([...hits.values()]) - hits.size, nodeBytes };
      },
    };
    return {
      contenders: [contender],
      columns: {
        ...RATE,
        Kills: ({ kills }) => kills,
        'Node restarts': ({ restarts }) => restarts,
        Refetched: ({ refetched }) => figure(refetched),
        'Redis at the end, MB': ({ nodeBytes }) => nodeBytes.map(megabytes).join(' + '),
        'Bytes a URL, with its record': ({ nodeBytes, pages }) => figure(sum(nodeBytes) / pages),
        "A worker's own memory, MB": ({ peakBytes }) => megabytes(peakBytes),
      },
      note: 'Three nodes that sync every write. Workers and the node end by `kill -9`. The export must hold each profile once.',
    };
  },
};

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
