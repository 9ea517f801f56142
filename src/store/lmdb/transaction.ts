import type { Counts } from '../counts.ts';
import type { CrawlInfo } from '../store.ts';
import type { Pace } from '../sync.ts';
import { readJson, type Tables } from './tables.ts';

/** The numbers that nearly every transaction changes. */
interface Ledger {
  counts: Counts;
  /** The last number that was given to a queued job or a log entry. */
  arrival: number;
  /** Found jobs up to this level are queued at once. */
  level: number;
}

export interface Host {
  queued: number;
  /** Slots by worker. */
  holders: Record<string, number>;
  /** The holders leave slots for another worker. */
  room: boolean;
  restUntilMs: number;
  /** Its key in `ready`, while it is there. */
  readyAtMs?: number;
  pace?: Pace;
}

/** The state as one transaction sees it. Hosts and the ledger are read once, and written once by `save`. */
export class Transaction {
  readonly tables: Tables;
  readonly nowMs: number = Date.now();
  readonly info: CrawlInfo;
  readonly ledger: Ledger;
  readonly #hosts = new Map<string, Host>();

  constructor(tables: Tables, info: CrawlInfo) {
    this.tables = tables;
    this.info = info;
    this.ledger = readJson<Ledger>(tables.meta, 'ledger') ?? { counts: {}, arrival: 0, level: 0 };
  }

  count(name: string): number {
    return this.ledger.counts[name] ?? 0;
  }

  add(name: string, amount: number): void {
    this.ledger.counts[name] = this.count(name) + amount;
  }

  /** How many more jobs may be claimed. */
  get allowance(): number {
    return Math.max(0, (this.info.maxPages ?? Number.MAX_SAFE_INTEGER) - this.count('pages') - this.count('active'));
  }

  get finished(): boolean {
    if (this.info.seeded === undefined || this.count('active') > 0) return false;
    return this.count('queued') + this.count('held') === 0 || this.allowance === 0;
  }

  host(name: string): Host {
    let host = this.#hosts.get(name);
    if (!host) {
      host = readJson<Host>(this.tables.hosts, name) ?? { queued: 0, holders: {}, room: false, restUntilMs: 0 };
      this.#hosts.set(name, host);
    }
    return host;
  }

  /** Writes the hosts that were touched, and brings `ready` into step with them. */
  saveHosts(): void {
    const { hosts, ready } = this.tables;
    for (const [name, host] of this.#hosts) {
      const open = host.queued > 0 && (Object.keys(host.holders).length === 0 || (host.room && host.pace?.shared));
      const readyAtMs = open ? Math.max(host.readyAtMs ?? this.nowMs, host.restUntilMs) : undefined;
      if (readyAtMs !== host.readyAtMs) {
        if (host.readyAtMs !== undefined) ready.removeSync([host.readyAtMs, name]);
        if (readyAtMs !== undefined) ready.putSync([readyAtMs, name], '');
      }
      hosts.putSync(name, JSON.stringify({ ...host, readyAtMs }));
    }
    this.#hosts.clear();
  }

  save(): void {
    this.saveHosts();
    this.tables.meta.putSync('ledger', JSON.stringify(this.ledger));
  }
}
