import { jobFromLine, jobToLine } from '../job-line.ts';
import type { Job } from '../sync.ts';
import { under } from './tables.ts';
import type { Transaction } from './transaction.ts';

/** The most jobs that one call moves into the queue from `later` or `held`, so that no call takes long. */
const MOVE_LIMIT = 5000;
const ARRIVAL_DIGITS = 10;

function placeOf({ host, priority }: Job, arrival: string): string {
  return `${host} ${3_000_000 - priority}${arrival}`;
}

function nextArrival(txn: Transaction): string {
  return (++txn.ledger.arrival).toString(36).padStart(ARRIVAL_DIGITS, '0');
}

/** Queues a job, at the back of its priority unless it has an `arrival` already. */
export function enqueue(txn: Transaction, job: Job, arrival: string = nextArrival(txn)): void {
  txn.tables.queue.putSync(placeOf(job, arrival), jobToLine(job));
  txn.host(job.host).queued++;
  txn.add('queued', 1);
}

export function enqueueLater(txn: Transaction, job: Job, afterMs: number): void {
  txn.tables.later.putSync([txn.nowMs + afterMs, ++txn.ledger.arrival], jobToLine(job));
  txn.add('queued', 1);
}

/** Marks an id as seen, and says whether it was new. */
export function markSeen({ tables }: Transaction, id: string): boolean {
  if (tables.seen.doesExist(id)) return false;
  tables.seen.putSync(id, '');
  return true;
}

/** Queues the jobs that are new, or holds them all back if their level has not begun. */
export function admit(txn: Transaction, jobs: Job[], level: number): void {
  if (level > txn.ledger.level && jobs.length > 0) {
    txn.tables.held.putSync([level, ++txn.ledger.arrival], jobs.map(jobToLine).join('\n'));
    txn.add('held', jobs.length);
    return;
  }
  for (const job of jobs) {
    if (!markSeen(txn, job.id)) continue;
    enqueue(txn, job);
    txn.add('added', 1);
    txn.add(`added:${job.route}`, 1);
  }
}

/** Queues the delayed jobs that are due, and returns when the next one is. */
export function admitDue(txn: Transaction): number | undefined {
  const { later } = txn.tables;
  for (let moved = 0; ; moved++) {
    const [first] = later.getRange({ limit: 1 });
    if (!first || first.key[0] > txn.nowMs || moved === MOVE_LIMIT) return first?.key[0];
    later.removeSync(first.key);
    txn.add('queued', -1);
    enqueue(txn, jobFromLine(first.value));
  }
}

/** Queues held jobs, beginning the next level if this one is over. Says whether more could be queued right away. */
export function admitHeld(txn: Transaction): boolean {
  const { held } = txn.tables;
  for (let moved = 0; txn.count('held') > 0; ) {
    const [first] = held.getRange({ limit: 1 });
    if (!first) break;
    const [level] = first.key;
    if (level > txn.ledger.level && txn.count('queued') + txn.count('active') > 0) break;
    if (moved >= MOVE_LIMIT) return true;
    const jobs = first.value.split('\n').map(jobFromLine);
    held.removeSync(first.key);
    txn.ledger.level = Math.max(level, txn.ledger.level);
    txn.add('held', -jobs.length);
    admit(txn, jobs, level);
    moved += jobs.length;
  }
  return false;
}

/** Moves up to `most` jobs from the front of a host's queue to a worker. */
export function claim(txn: Transaction, worker: string, hostName: string, most: number): Job[] {
  const { queue, active } = txn.tables;
  const host = txn.host(hostName);
  const limit = Math.min(most, host.queued, txn.allowance);
  if (limit === 0) return [];
  const jobs = [...queue.getRange({ ...under(hostName), limit })].map(({ key, value }) => {
    const job = jobFromLine(value);
    queue.removeSync(key);
    active.putSync(`${worker} ${job.id}`, key.slice(-ARRIVAL_DIGITS) + value);
    return job;
  });
  host.queued -= jobs.length;
  txn.add('queued', -jobs.length);
  txn.add('active', jobs.length);
  return jobs;
}

/** Takes a job from the worker that claimed it, and says whether the worker had it. */
export function unclaim(txn: Transaction, worker: string, id: string): boolean {
  const had = txn.tables.active.removeSync(`${worker} ${id}`);
  if (had) txn.add('active', -1);
  return had;
}

/** Returns a claimed job to its place in the queue. */
export function release(txn: Transaction, worker: string, id: string): void {
  const entry = txn.tables.active.get(`${worker} ${id}`);
  if (entry === undefined) return;
  unclaim(txn, worker, id);
  enqueue(txn, jobFromLine(entry.slice(ARRIVAL_DIGITS)), entry.slice(0, ARRIVAL_DIGITS));
}

export function claimedBy({ tables }: Transaction, worker: string): Job[] {
  return [...tables.active.getRange(under(worker))].map(({ value }) => jobFromLine(value.slice(ARRIVAL_DIGITS)));
}
