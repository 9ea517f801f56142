import { setTimeout as sleep } from 'node:timers/promises';
import { CrawlError, messageOf } from '../../errors.ts';
import { lostState } from '../faults.ts';
import type { Waiting } from '../store.ts';
import type { RedisAddress } from './address.ts';
import { type Client, type Connection, causeOf, connectCluster, connectServer, type Node, nodesOf } from './connect.ts';

const RETRY_MS = 100;
/** At the start, a Redis that fails for this long is an error. A Cluster takes seconds to trust a restarted node. */
const START_PATIENCE_MS = { server: 2000, cluster: 8000 };
/** The time for an answer. It doubles with each silence, so that a large call on a slow line gets through in the end. */
const FIRST_ANSWER_MS = 4000;
const LONGEST_ANSWER_MS = 64_000;
const ANSWER_MS_WHEN_STOPPING = 1000;
const TICK_MS = 250;

/** Refusals that pass by themselves, or once someone has made room. */
const PASSING = /^(LOADING|OOM|BUSY|MISCONF|NOREPLICAS|TRYAGAIN)\b/;
/** Refusals that a new connection may get around, since the name or the slot may lead to another server by then. */
const MISDIRECTED = /^(CLUSTERDOWN|MASTERDOWN|READONLY|UNBLOCKED)\b|readonly replica|max number of clients/;

class Silence extends Error {}

/** The way to one Redis or Cluster, which waits out whatever passes. */
export class Link {
  /** What messages call the state. */
  place: string;
  readonly #address: RedisAddress;
  readonly #waiting: Waiting;
  /** Where a Cluster may be found. It is empty for a single server. */
  #nodes: Node[] = [];
  #connection: Connection | undefined;
  #phase: 'starting' | 'running' | 'closed' = 'starting';
  #waitingCalls = 0;

  constructor(address: RedisAddress, waiting: Waiting) {
    this.place = address.shown;
    this.#address = address;
    this.#waiting = waiting;
  }

  /** From now on, the address is one node of a Cluster. */
  useCluster(): void {
    this.#drop(this.#connection);
    this.#nodes = [{ host: this.#address.host, port: this.#address.port }];
  }

  /** From now on, an outage is waited out. */
  started(): void {
    this.#phase = 'running';
  }

  /** Runs `action` until it succeeds. It must be safe to repeat, also after a try that took effect. */
  async run<Result>(action: (client: Client) => Promise<Result>): Promise<Result> {
    let failingSinceMs = performance.now();
    let answerMs = FIRST_ANSWER_MS;
    let waits = false;
    try {
      for (;;) {
        if (this.#phase === 'closed') throw this.#fault(new Error('it was closed'));
        const connection = this.#connect();
        try {
          const result = await this.#within(answerMs, connection, action);
          if (waits && this.#waitingCalls === 1) this.#waiting.onWait?.(undefined);
          return result;
        } catch (thrown) {
          const error = causeOf(thrown, connection);
          // A Redis that loads its data is there, however long that takes.
          const isLoading = messageOf(error).startsWith('LOADING');
          if (isLoading) failingSinceMs = performance.now();
          this.#recover(error, connection, performance.now() - failingSinceMs);
          if (error instanceof Silence) answerMs = Math.min(2 * answerMs, LONGEST_ANSWER_MS);
          if (!waits && (this.#phase === 'running' || isLoading)) {
            waits = true;
            if (this.#waitingCalls++ === 0) this.#waiting.onWait?.(`${this.#address.shown}: ${reasonOf(error)}`);
          }
        }
        await sleep(RETRY_MS);
      }
    } finally {
      if (waits) this.#waitingCalls--;
    }
  }

  close(): void {
    this.#phase = 'closed';
    this.#drop(this.#connection);
  }

  #connect(): Connection {
    this.#connection ??=
      this.#nodes.length > 0 ? connectCluster(this.#address, this.#nodes) : connectServer(this.#address);
    return this.#connection;
  }

  #drop(connection: Connection | undefined): void {
    if (!connection || connection !== this.#connection) return;
    const known = nodesOf(connection.client);
    const isNew = (node: Node) => !this.#nodes.some(({ host, port }) => host === node.host && port === node.port);
    this.#nodes.push(...known.filter(isNew));
    connection.client.disconnect();
    this.#connection = undefined;
  }

  #within<Result>(limitMs: number, { client, ready }: Connection, action: (client: Client) => Promise<Result>) {
    let timer: NodeJS.Timeout;
    return new Promise<Result>((resolve, reject) => {
      // Counted in ticks, so that the time when this process was itself frozen or busy is not held against Redis.
      let silentMs = 0;
      timer = setInterval(() => {
        silentMs += TICK_MS;
        const stopping = this.#waiting.signal?.aborted || this.#phase === 'closed';
        if (silentMs >= (stopping ? ANSWER_MS_WHEN_STOPPING : limitMs)) reject(new Silence('it does not answer'));
      }, TICK_MS);
      ready.then(() => action(client)).then(resolve, reject);
    }).finally(() => clearInterval(timer));
  }

  /** Prepares for another try, or throws if there is to be none. */
  #recover(error: unknown, connection: Connection, failingMs: number): void {
    if (error instanceof CrawlError) throw error;
    const message = messageOf(error);
    if (message.startsWith('LOST')) throw lostState(this.place);
    if (!PASSING.test(message)) {
      const refused = error instanceof Error && error.name === 'ReplyError' && !MISDIRECTED.test(message);
      this.#drop(connection);
      if (refused || error instanceof SyntaxError) throw this.#fault(error);
    }
    const patienceMs = START_PATIENCE_MS[this.#nodes.length > 0 ? 'cluster' : 'server'];
    const impatient = this.#phase === 'starting' && failingMs >= patienceMs;
    if (impatient || this.#waiting.signal?.aborted) throw this.#fault(error);
  }

  /** It has no `cause`, because an error of ioredis carries its command, and that may hold the password. */
  #fault(error: unknown): CrawlError {
    const reason = reasonOf(error);
    const mend = /^(WRONGPASS|NOAUTH)/.test(reason) ? ' Give the user and password as redis://USER:PASSWORD@HOST.' : '';
    return new CrawlError('STATE', `Cannot use Redis at ${this.#address.shown}: ${reason}.${mend}`);
  }
}

function reasonOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return message.startsWith('OOM') ? 'its memory is full (OOM)' : message.trim().replace(/\.$/, '');
}
