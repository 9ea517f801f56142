import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { onTestFinished, vi } from 'vitest';
import { listen, upTo } from './site.ts';

export const DURABLE = ['--appendonly', 'yes', '--appendfsync', 'always'];

const SLOTS = 16384;

/** Waits until `check` stops throwing and returns something truthy. */
export function until<Value>(check: () => Value | Promise<Value>) {
  const checked = async () => (await check()) || Promise.reject(new Error(`Never true: ${check}`));
  return vi.waitFor(checked, { timeout: 40_000, interval: 10 });
}

/** Ports that nothing listens on, all different. */
export async function freePorts(count: number) {
  const servers = upTo(count).map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

interface Options {
  args?: string[];
  /** Clients are served over TLS with these files. The test's own commands use a plain port. */
  tls?: { cert: string; key: string };
  cluster?: boolean;
  /** By default a server is stopped when the test ends. */
  onEnd?: (cleanup: () => Promise<void>) => void;
}

/** Starts a real redis-server on loopback. It saves nothing unless `args` or a SAVE say so. */
export async function startRedis({ args = [], tls, cluster, onEnd = onTestFinished }: Options = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'antcrawl-redis-'));
  const [port, busPort, tlsPort] = await freePorts(3);
  const flags = [
    ...['--port', port, '--bind', '127.0.0.1', '--dir', dir, '--save', ''],
    ...(cluster ? ['--cluster-enabled', 'yes', '--cluster-port', busPort] : []),
    ...(tls ? ['--tls-port', tlsPort, '--tls-cert-file', tls.cert, '--tls-key-file', tls.key] : []),
    ...(tls
      ? ['--tls-ca-cert-file', tls.cert, '--tls-auth-clients', 'no', '--tls-cluster', cluster ? 'yes' : 'no']
      : []),
    ...args,
  ];
  let child: ChildProcess;
  let exit: Promise<unknown>;
  let admin: Redis;

  const server = {
    port,
    busPort,
    tlsPort,
    url: `redis://127.0.0.1:${port}`,
    // biome-ignore lint/suspicious/noExplicitAny: a reply has the shape that its command gives it.
    call: (command: string, ...rest: (string | number)[]): Promise<any> => admin.call(command, ...rest),
    signal: (name: NodeJS.Signals) => child.kill(name),
    async start() {
      child = spawn('redis-server', flags.map(String), { stdio: 'ignore' });
      exit = once(child, 'exit');
      admin = new Redis({ host: '127.0.0.1', port, protocol: 2, retryStrategy: () => 10, maxRetriesPerRequest: null });
      admin.on('error', () => {});
      await Promise.race([admin.ping(), exit.then(() => Promise.reject(new Error('redis-server did not start')))]);
    },
    async kill() {
      admin.disconnect();
      child.kill('SIGKILL');
      await exit;
    },
    async restart() {
      await server.kill();
      await server.start();
    },
  };
  onEnd(async () => {
    await server.kill();
    rmSync(dir, { recursive: true, force: true });
  });
  await server.start();
  return server;
}

export type RedisServer = Awaited<ReturnType<typeof startRedis>>;

/** Starts three nodes that share the slots evenly. */
export async function startCluster(options: Options = {}) {
  const nodes: RedisServer[] = [];
  for (const index of upTo(3)) {
    const node = await startRedis({ ...options, cluster: true });
    const [first, end] = [index, index + 1].map((share) => Math.round((share * SLOTS) / 3));
    await node.call('cluster', 'addslotsrange', first, end - 1);
    await node.call('cluster', 'set-config-epoch', index + 1);
    for (const other of nodes) await meet(node, other, options);
    nodes.push(node);
  }
  const formed = () =>
    Promise.all(nodes.map((node) => until(async () => /state:ok/.test(await node.call('cluster', 'info')))));
  await formed();

  /** The node that holds the one key that matches `pattern`. */
  async function holderOf(pattern: string) {
    const held = await Promise.all(nodes.map((node) => node.call('keys', pattern)));
    return nodes[held.findIndex((keys) => keys.length > 0)];
  }

  /** Moves the slot of `key` to the next node, one key at a time, as `redis-cli --cluster reshard` does. */
  async function moveSlotOf(key: string) {
    const from = await holderOf(key);
    const to = nodes[(nodes.indexOf(from) + 1) % nodes.length];
    const slot = await from.call('cluster', 'keyslot', key);
    const [fromId, toId] = await Promise.all([from, to].map((node) => node.call('cluster', 'myid')));
    await to.call('cluster', 'setslot', slot, 'importing', fromId);
    await from.call('cluster', 'setslot', slot, 'migrating', toId);
    for (;;) {
      const [next] = await from.call('cluster', 'getkeysinslot', slot, 1);
      if (!next) break;
      await from.call('migrate', '127.0.0.1', to.port, next, 0, 20_000);
    }
    for (const node of new Set([to, from, ...nodes])) await node.call('cluster', 'setslot', slot, 'node', toId);
  }

  return { nodes, url: nodes[0].url, formed, holderOf, moveSlotOf };
}

export function meet(node: RedisServer, other: RedisServer, { tls }: Options = {}) {
  return node.call('cluster', 'meet', '127.0.0.1', tls ? other.tlsPort : other.port, other.busPort);
}

/** A line to a Redis that can fail. */
export async function startLine(port: number) {
  const sockets = new Set<Socket>();
  const silenced = new WeakSet<Socket>();
  const line = {
    url: '',
    /** While it is set, new connections lead nowhere. */
    cut: false,
    /** Asked about each piece that a client sends. If it says so, Redis acts on it, and the connection breaks. */
    losesReplyTo: (_request: string) => false,
    /** The open connections carry nothing more, and nobody is told. */
    silence() {
      for (const socket of sockets) silenced.add(socket);
    },
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (line.cut) return;
    const redis = connect({ port, host: '127.0.0.1', noDelay: true }).on('error', () => {});
    let losing = false;
    sockets.add(client);
    client.on('data', (data) => {
      if (silenced.has(client)) return;
      losing ||= line.losesReplyTo(data.toString());
      redis.write(data);
    });
    redis.on('data', (data) => {
      if (losing && !data.includes('-NOSCRIPT')) client.destroy();
      else if (!silenced.has(client)) client.write(data);
    });
    client.on('close', () => redis.destroy());
    redis.on('close', () => client.destroy());
  });
  line.url = `redis://127.0.0.1:${await listen(server)}`;
  return line;
}
