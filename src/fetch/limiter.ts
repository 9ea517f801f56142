import { watchAbort } from './abort.ts';

export interface Limits {
  concurrency: number;
  hostConcurrency: number;
  /** Milliseconds between request starts to one host. */
  delay: number;
}

/** The right to have one request under way. */
interface Slot {
  /** Waits for a new turn, to send the request again. */
  renew(): Promise<void>;
  release(): void;
}

interface Host {
  name: string;
  active: number;
  nextStartAtMs: number;
  /** Each returns whether it still wanted its turn. */
  waiting: Queue<() => boolean>;
  /** How many of those do. Only they may keep the process alive. */
  wanted: number;
  timer?: NodeJS.Timeout;
  isStarved: boolean;
}

/** Holds a fetcher's requests to its limits, first come first served. A busy host holds up no other. */
export class Limiter {
  readonly #limits: Limits;
  readonly #hosts = new Map<string, Host>();
  /** Hosts that wait only for `concurrency`. */
  readonly #starved = new Queue<Host>();
  #active = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Rejects with the signal's reason. */
  take(name: string, signal: AbortSignal | undefined): Promise<Slot> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const host = this.#hosts.get(name) ?? {
        name,
        active: 0,
        wanted: 0,
        nextStartAtMs: 0,
        waiting: new Queue(),
        isStarved: false,
      };
      this.#hosts.set(name, host);
      host.wanted++;
      const unwatch =
        signal &&
        watchAbort(signal, (reason) => {
          if (--host.wanted === 0) host.timer?.unref();
          reject(reason);
        });
      host.waiting.push(() => {
        unwatch?.();
        if (signal?.aborted) return false;
        host.wanted--;
        resolve(this.#slot(host, signal));
        return true;
      });
      this.#serve(host);
    });
  }

  #slot(host: Host, signal: AbortSignal | undefined): Slot {
    let release: (() => void) | undefined = () => this.#release(host);
    return {
      release: () => release?.(),
      renew: async () => {
        if (this.#limits.delay === 0) return;
        release?.();
        release = undefined;
        release = (await this.take(host.name, signal)).release;
      },
    };
  }

  #release(host: Host): void {
    host.active--;
    this.#active--;
    while (this.#starved.size > 0 && this.#active < this.#limits.concurrency) {
      const starved = this.#starved.shift();
      starved.isStarved = false;
      this.#serve(starved);
    }
    this.#serve(host);
  }

  #serve(host: Host): void {
    const { concurrency, hostConcurrency, delay } = this.#limits;
    while (host.active < hostConcurrency && !host.isStarved) {
      const nowMs = delay && performance.now();
      if (nowMs < host.nextStartAtMs) {
        this.#wake(host, host.nextStartAtMs - nowMs);
        return;
      }
      if (host.waiting.size === 0) {
        clearTimeout(host.timer);
        host.timer = undefined;
        if (host.active === 0) this.#hosts.delete(host.name);
        return;
      }
      if (this.#active >= concurrency) {
        host.isStarved = true;
        this.#starved.push(host);
      } else if (host.waiting.shift()()) {
        host.active++;
        this.#active++;
        host.nextStartAtMs = nowMs + delay;
      }
    }
  }

  #wake(host: Host, afterMs: number): void {
    host.timer ??= setTimeout(() => {
      host.timer = undefined;
      this.#serve(host);
    }, Math.ceil(afterMs));
    if (host.wanted > 0) host.timer.ref();
    else host.timer.unref();
  }
}

/** `Array.shift` copies a long array each time. */
class Queue<Item> {
  #incoming: Item[] = [];
  #outgoing: Item[] = [];

  get size(): number {
    return this.#incoming.length + this.#outgoing.length;
  }

  push(item: Item): void {
    this.#incoming.push(item);
  }

  /** The queue must not be empty. */
  shift(): Item {
    if (this.#outgoing.length === 0) [this.#outgoing, this.#incoming] = [this.#incoming.reverse(), this.#outgoing];
    return this.#outgoing.pop() as Item;
  }
}
