import type { Counts } from './counts.ts';
import type { Job, Note, SyncCall, SyncReply } from './sync.ts';

/** The version of what a store writes. A store refuses a crawl of a later one. */
export const FORMAT = 1;

/** How a store that is out of reach is waited for. */
export interface Waiting {
  /** Called with the reason when a call begins to wait for Redis, and with `undefined` when Redis answers again. */
  onWait?(reason: string | undefined): void;
  /** Once it is aborted, a call that would wait for Redis fails with `STATE`. Calls that Redis answers still work. */
  signal?: AbortSignal;
}

/** What is stored about the crawl as a whole. */
export interface CrawlInfo {
  /** Random, and new after `discard`. */
  id: string;
  /** Tells one recipe with its options from another. */
  fingerprint?: string;
  /** The fingerprint whose start requests are all in the queue. Until it is set, the crawl is not finished. */
  seeded?: string;
  /** Nothing is claimed that could take the `pages` count past this. */
  maxPages?: number;
  /** A run has written the output of the finished crawl. */
  delivered?: boolean;
}

export interface WorkerInfo {
  id: string;
  /** Equal for processes that can see each other's process ids. */
  machine: string;
  pid: number;
  leaseMs: number;
}

export interface WorkerState extends WorkerInfo {
  /** The time since its last call, on the store's clock. */
  silentMs: number;
  /** The `report` of its last call. */
  report: string;
}

export interface HostState {
  host: string;
  /** Jobs that are queued and due. */
  queued: number;
  /** Slots that workers hold. */
  slots: number;
  /** The time until it may be asked again. */
  waitMs: number;
  pace: string | undefined;
}

export interface Snapshot {
  info: CrawlInfo;
  counts: Counts;
  finished: boolean;
  workers: WorkerState[];
}

/** A failed or skipped request, at its position in its own log. Positions rise from 1, with gaps, and are never used again. */
export interface LogEntry {
  position: number;
  report: string;
}

/** A worker's lease. It has one call in flight at a time. */
export interface Session {
  /**
   * Atomically: renews the lease, takes over from dead workers, applies the call's outcomes and picks the next work.
   * It resolves to `undefined`, and applies nothing, if this worker's lease was taken over.
   */
  sync(call: SyncCall): Promise<SyncReply | undefined>;
  /** Gives back the worker's jobs and slots, at no cost to the jobs. */
  leave(): Promise<void>;
}

/**
 * One crawl's state. It applies outcomes and picks the next work; what a job, a pace, a note or a report says is
 * opaque to it. Every fault is a `STATE` error, and so is a crawl that was discarded or lost since it was opened.
 */
export interface Store {
  /** The folder, or the Redis address without its password, and the crawl's name. */
  readonly place: string;
  /** Merges `changes` into the crawl's info. A key that is set to `undefined` is removed. */
  update(changes: Partial<Omit<CrawlInfo, 'id'>>): Promise<void>;
  /** Queues the jobs whose ids are new, and sets the notes. */
  seed(jobs: Job[], notes: Note[]): Promise<void>;
  join(worker: WorkerInfo): Promise<Session>;
  notes(keys: string[]): Promise<(string | undefined)[]>;
  /** The records after the first `after`, in order: some thousand at most, and none only where there are none. */
  records(after: number): Promise<string[]>;
  /** Up to `limit` entries past position `after`, in order. */
  log(kind: 'failed' | 'skipped', after: number, limit: number): Promise<LogEntry[]>;
  /** Queues the failed jobs again, or those with one of `codes`, undoes their counts, and returns how many. */
  retry(codes?: string[]): Promise<number>;
  snapshot(): Promise<Snapshot>;
  /** Up to `limit` hosts with work: those that workers hold, then those that wait, soonest first. */
  hosts(limit: number): Promise<HostState[]>;
  /** Empties the crawl and gives it a new id. Refused while it has a worker whose lease holds and is not in `dead`. */
  discard(dead: string[]): Promise<void>;
  close(): Promise<void>;
}
