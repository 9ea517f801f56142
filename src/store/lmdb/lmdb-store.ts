import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RootDatabase } from 'lmdb';
import { CrawlError, messageOf } from '../../errors.ts';
import { newCrawlId } from '../crawl-id.ts';
import { inUse, lostState, noCrawl, unknownFormat } from '../faults.ts';
import type { Logged } from '../logs.ts';
import type { CrawlInfo, HostState, LogEntry, Session, Snapshot, Store, WorkerInfo } from '../store.ts';
import { FORMAT } from '../store.ts';
import type { Job, Note } from '../sync.ts';
import { applySync } from './apply-sync.ts';
import { endLease, isAlive, readLeases, writeLease } from './leases.ts';
import { undoFailures } from './outcomes.ts';
import { admit } from './queue.ts';
import { openTables, readJson, type Tables } from './tables.ts';
import { Transaction } from './transaction.ts';

const READ_CHARS = 1 << 18;
const RETRY_BATCH = 5000;

function explained<Result>(folder: string, action: () => Result): Result {
  try {
    return action();
  } catch (cause) {
    if (cause instanceof CrawlError) throw cause;
    // LMDB reports a write that was cut short as an I/O error.
    const full = /no space|too large|quota|input\/output/i.test(messageOf(cause));
    const damaged = /MDB_(INVALID|CORRUPTED|PAGE_NOTFOUND)/.test(messageOf(cause));
    const mend = full
      ? ' The disk is full or failing. Make room, and run the same command to resume.'
      : damaged
        ? ' It is damaged. Delete its data.mdb to begin anew.'
        : '';
    throw new CrawlError('STATE', `Cannot use the state in ${folder}: ${messageOf(cause)}.${mend}`, { cause });
  }
}

/** A crawl in a folder, which any number of processes and threads on one machine can share. */
export class LmdbStore implements Store {
  readonly place: string;
  readonly #root: RootDatabase;
  readonly #tables: Tables;
  #id: string;

  constructor(folder: string, { create }: { create: boolean }) {
    if (!create && !existsSync(join(folder, 'data.mdb'))) throw noCrawl(folder);
    this.place = folder;
    ({ root: this.#root, tables: this.#tables } = explained(folder, () => openTables(folder)));
    this.#id = explained(folder, () =>
      this.#root.transactionSync(() => {
        const format = this.#tables.meta.get('format');
        if (format !== undefined && format !== String(FORMAT)) throw unknownFormat(folder, format);
        return readJson<CrawlInfo>(this.#tables.meta, 'info')?.id ?? this.#begin();
      }),
    );
  }

  async update(changes: Partial<CrawlInfo>): Promise<void> {
    this.#write(({ info }) => this.#tables.meta.putSync('info', JSON.stringify({ ...info, ...changes })));
  }

  async seed(jobs: Job[], notes: Note[]): Promise<void> {
    this.#write((txn) => {
      admit(txn, jobs, 0);
      for (const [key, value] of notes) this.#tables.notes.putSync(key, value);
    });
  }

  async join(worker: WorkerInfo): Promise<Session> {
    this.#write((txn) => writeLease(txn, { worker, seenAtMs: txn.nowMs, hosts: [], spare: 0, report: '' }));
    return {
      sync: async (call) => this.#write((txn) => applySync(txn, worker.id, call)),
      leave: async () =>
        this.#write((txn) => {
          const lease = readLeases(this.#tables).find((each) => each.worker.id === worker.id);
          if (lease) endLease(txn, lease, 'left');
        }),
    };
  }

  async notes(keys: string[]): Promise<(string | undefined)[]> {
    return explained(this.place, () => keys.map((key) => this.#tables.notes.get(key)));
  }

  async records(after: number): Promise<string[]> {
    return this.#read(() => {
      const chunks: string[][] = [];
      let chars = 0;
      for (const { key: last, value } of this.#tables.records.getRange({ start: after + 1 })) {
        chunks.push(value.split('\n').slice(after - last));
        chars += value.length;
        if (chars >= READ_CHARS) break;
      }
      return chunks.flat();
    });
  }

  async log(kind: 'failed' | 'skipped', after: number, limit: number): Promise<LogEntry[]> {
    return this.#read(() =>
      [...this.#tables[kind].getRange({ start: after + 1, limit })].map(({ key, value }) => ({
        position: key,
        report: (JSON.parse(value) as Logged).report,
      })),
    );
  }

  async retry(codes?: string[]): Promise<number> {
    // A request that fails anew while this runs lies past `end`.
    const end = this.#read((txn) => txn.ledger.arrival + 1);
    for (let start = 0, total = 0; ; ) {
      const { undone, last } = this.#write((txn) => undoFailures(txn, codes, { start, end, limit: RETRY_BATCH }));
      total += undone;
      if (last === undefined) return total;
      start = last + 1;
    }
  }

  async snapshot(): Promise<Snapshot> {
    return this.#read(({ info, ledger, finished, nowMs }) => ({
      info,
      counts: ledger.counts,
      finished,
      workers: readLeases(this.#tables).map(({ worker, seenAtMs, report }) => ({
        ...worker,
        silentMs: nowMs - seenAtMs,
        report,
      })),
    }));
  }

  async hosts(limit: number): Promise<HostState[]> {
    return this.#read((txn) => {
      const held = readLeases(this.#tables).flatMap((lease) => lease.hosts);
      const waiting = [...this.#tables.ready.getKeys({ limit })].map(([, name]) => name);
      return [...new Set([...held, ...waiting])].slice(0, limit).map((name) => {
        const { queued, holders, restUntilMs, pace } = txn.host(name);
        const slots = Object.values(holders).reduce((sum, each) => sum + each, 0);
        return { host: name, queued, slots, waitMs: Math.max(0, restUntilMs - txn.nowMs), pace: pace?.data };
      });
    });
  }

  async discard(dead: string[]): Promise<void> {
    this.#id = this.#transact((txn) => {
      if (readLeases(this.#tables).some((lease) => isAlive(txn, lease, dead))) throw inUse(this.place);
      for (const table of Object.values(this.#tables)) table.clearSync();
      return this.#begin();
    });
  }

  close(): Promise<void> {
    return this.#root.close();
  }

  #begin(): string {
    const id = newCrawlId();
    this.#tables.meta.putSync('format', String(FORMAT));
    this.#tables.meta.putSync('info', JSON.stringify({ id }));
    return id;
  }

  #view(): Transaction {
    const info = readJson<CrawlInfo>(this.#tables.meta, 'info');
    if (info?.id !== this.#id) throw lostState(this.place);
    return new Transaction(this.#tables, info);
  }

  #read<Result>(action: (txn: Transaction) => Result): Result {
    return explained(this.place, () => {
      // A read would otherwise see the state as it was earlier in this turn of the event loop.
      this.#root.resetReadTxn();
      return action(this.#view());
    });
  }

  /** Synchronous, because lmdb's asynchronous transaction keeps its writes after a throw. */
  #transact<Result>(action: (txn: Transaction) => Result): Result {
    return explained(this.place, () => this.#root.transactionSync(() => action(this.#view())));
  }

  #write<Result>(action: (txn: Transaction) => Result): Result {
    return this.#transact((txn) => {
      const result = action(txn);
      txn.save();
      return result;
    });
  }
}
