import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { start, until } from '../harness/command.mjs';
import { freePort, LOOPBACK, startDaemon } from './daemon.mjs';

export const RELAY_DELAY_MS = 5;

const urlOf = (port) => `redis://${LOOPBACK}:${port}`;

/** Starts a Redis with an append-only file, which is synced every second unless `settings` say otherwise. */
export async function serveRedis({ folder, defer }, settings = {}) {
  const home = mkdtempSync(join(folder, 'redis-'));
  const port = await freePort();
  const flags = Object.entries({ bind: LOOPBACK, port, save: '', appendonly: 'yes', ...settings });
  const launch = () =>
    startDaemon(['redis-server', ...flags.flatMap(([name, value]) => [`--${name}`, value])], port, home);
  let kill = await launch();
  defer(() => kill());
  const ask = async (...args) =>
    (await start({ command: ['redis-cli', '-h', LOOPBACK, '-p', port, ...args] }).exit).stdout;
  return {
    port,
    url: urlOf(port),
    ask,
    flush: () => ask('flushall'),
    memoryBytes: async () => Number(/^used_memory:(\d+)/m.exec(await ask('info', 'memory'))[1]),
    async killAndRestart() {
      await kill();
      kill = await launch();
    },
  };
}

/** Gives the three nodes of a Cluster, each of which syncs every write. */
export async function serveCluster(bench) {
  const nodes = [];
  while (nodes.length < 3) {
    nodes.push(
      await serveRedis(bench, { appendfsync: 'always', 'cluster-enabled': 'yes', 'cluster-port': await freePort() }),
    );
  }
  await nodes[0].ask('--cluster', 'create', ...nodes.map(({ port }) => `${LOOPBACK}:${port}`), '--cluster-yes');
  for (const node of nodes) {
    await until('the Cluster to form', async () => (await node.ask('cluster', 'info')).includes('cluster_state:ok'));
  }
  return nodes;
}

/** Gives the URL of a relay that adds {@link RELAY_DELAY_MS} to every round trip to a Redis. */
export async function delayedUrl({ defer }, redis) {
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: LOOPBACK, port: redis.port, noDelay: true });
    // Timers of one length fire in order, so the bytes stay in theirs.
    client.on('data', (chunk) => setTimeout(() => server.write(chunk), RELAY_DELAY_MS));
    client.on('close', () => setTimeout(() => server.end(), RELAY_DELAY_MS)).on('error', () => {});
    server.on('error', () => client.destroy()).pipe(client);
  }).listen(0, LOOPBACK);
  await once(relay, 'listening');
  defer(() => relay.close());
  return urlOf(relay.address().port);
}
