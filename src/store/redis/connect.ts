import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { messageOf } from '../../errors.ts';
import type { RedisAddress } from './address.ts';

export type Client = Redis | Cluster;

export interface Node {
  host: string;
  port: number;
}

/** A client that never reconnects or resends by itself. */
export interface Connection {
  client: Client;
  ready: Promise<void>;
  /** The last fault of a socket or a handshake. */
  cause?: Error;
}

function nodeOptions({ username, password }: RedisAddress, tls: ConnectionOptions | undefined) {
  return {
    username,
    password,
    tls,
    protocol: 2,
    enableReadyCheck: false,
    disableClientInfo: true,
    autoResendUnfulfilledCommands: false,
    // A dead connection would otherwise keep the process alive while it waits for a goodbye.
    disconnectTimeout: 0,
  } satisfies RedisOptions;
}

function watch(client: Client, db = 0): Connection {
  const connection: Connection = {
    client,
    ready: client.connect().then(async () => {
      // With its `db` option, ioredis stays on database 0 if there is no such database.
      if (db) await client.select(db);
    }),
  };
  for (const event of ['error', 'node error']) {
    client.on(event, (error: Error & { lastNodeError?: Error }) => {
      connection.cause = error.lastNodeError ?? error;
    });
  }
  return connection;
}

/** What lies behind an error. ioredis fails a command with no more than that the connection is closed. */
export function causeOf(error: unknown, { cause }: Connection): unknown {
  return cause && /^(Connection is closed|None of startup nodes)/.test(messageOf(error)) ? cause : error;
}

export function connectServer(address: RedisAddress): Connection {
  const { host, port, db } = address;
  const tls = address.tls ? { servername: isIP(host) ? undefined : host } : undefined;
  const client = new Redis({ ...nodeOptions(address, tls), host, port, lazyConnect: true, retryStrategy: null });
  return watch(client, db);
}

export function connectCluster(address: RedisAddress, nodes: Node[]): Connection {
  const tls: ConnectionOptions = {
    // Nodes often announce bare addresses, while their certificate has the name that the user gave.
    checkServerIdentity: (host, certificate) =>
      checkServerIdentity(host, certificate) && checkServerIdentity(address.host, certificate),
  };
  const client = new Cluster(nodes, {
    redisOptions: nodeOptions(address, address.tls ? tls : undefined),
    lazyConnect: true,
    enableReadyCheck: false,
    clusterRetryStrategy: null,
    retryDelayOnFailover: 0,
    retryDelayOnClusterDown: 0,
    retryDelayOnTryAgain: 20,
    dnsLookup: (host, callback) => callback(null, host),
  });
  return watch(client);
}

/** The servers that hold keys. */
export function primariesOf(client: Client): Redis[] {
  return client instanceof Cluster ? client.nodes('master') : [client];
}

/** Every node that a Cluster client has heard of, replicas too. */
export function nodesOf(client: Client): Node[] {
  const nodes = client instanceof Cluster ? client.nodes() : [];
  return nodes.map(({ options: { host = '', port = 0 } }) => ({ host, port }));
}

/** Makes the commands of this tick go out in one write to each server, which then syncs its disk once for them all. */
export function gatherWrites(client: Client): void {
  for (const { stream } of primariesOf(client)) {
    if (!stream) continue;
    stream.cork();
    process.nextTick(() => stream.uncork());
  }
}
