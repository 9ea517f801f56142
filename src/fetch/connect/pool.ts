import type { Exchange } from '../http/exchange.ts';
import type { WireRequest } from '../http/request.ts';

/** With the sockets in use, this stays well within the usual limit of 1,024 open files. */
const MAX_IDLE = 256;
/** Routers forget a silent connection without telling either end. */
const SWEEP_MS = 15_000;

export interface Connection {
  /** Connections with one key can stand in for each other. */
  readonly key: string;
  readonly isMultiplexed: boolean;
  send(request: WireRequest, exchange: Exchange): void;
  destroy(): void;
}

/** The open connections. Each tells the pool when it can take a request, and when it is gone. */
export class Pool {
  readonly #all = new Set<Connection>();
  readonly #offered = new Map<string, Connection[]>();
  /** With the sweep after which each fell idle, oldest first. */
  readonly #idle = new Map<Connection, number>();
  #sweeps = 0;
  #sweeper: NodeJS.Timeout | undefined;

  add(connection: Connection): void {
    this.#all.add(connection);
    this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
  }

  /** The connection that was used last, which is the least likely to be stale. It is not on offer any more. */
  take(key: string): Connection | undefined {
    const connection = this.#offered.get(key)?.pop();
    if (connection) this.#idle.delete(connection);
    return connection;
  }

  /** Whether a connection with this key has been on offer lately. */
  knows(key: string): boolean {
    return this.#offered.has(key);
  }

  offer(connection: Connection, isIdle: boolean): void {
    const offered = this.#offered.get(connection.key);
    if (!offered) this.#offered.set(connection.key, [connection]);
    else if (!offered.includes(connection)) offered.push(connection);
    if (!isIdle) return;
    this.#idle.set(connection, this.#sweeps);
    if (this.#idle.size > MAX_IDLE) this.#idle.keys().next().value?.destroy();
  }

  /** It takes no more requests, but may still be finishing some. */
  withdraw(connection: Connection): void {
    const others = this.#offered.get(connection.key)?.filter((other) => other !== connection);
    if (others?.length) this.#offered.set(connection.key, others);
    else this.#offered.delete(connection.key);
    this.#idle.delete(connection);
  }

  remove(connection: Connection): void {
    this.withdraw(connection);
    this.#all.delete(connection);
    if (this.#all.size > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }

  destroy(): void {
    for (const connection of this.#all) connection.destroy();
  }

  #sweep(): void {
    for (const [connection, sweep] of this.#idle) if (sweep < this.#sweeps) connection.destroy();
    this.#sweeps++;
  }
}
