import type { Done, Job, Outcome } from '../sync.ts';
import { admit, enqueue, enqueueLater, markSeen, release, unclaim } from './queue.ts';
import type { Transaction } from './transaction.ts';

/** An entry of `failed` or `skipped`. A failure keeps what it takes to undo it. */
export interface Logged {
  report: string;
  undo?: { job: Job; code: string; page: boolean };
}

/** Long enough to read quickly, and short enough that a reader's memory stays small. */
const CHUNK_CHARS = 1 << 18;

function log(txn: Transaction, kind: 'failed' | 'skipped', entry: Logged): void {
  txn.tables[kind].putSync(++txn.ledger.arrival, JSON.stringify(entry));
}

function countFailure(txn: Transaction, { job, code, page }: Required<Logged>['undo'], amount: 1 | -1): void {
  txn.addForRoute('failed', job.route, amount);
  txn.add(`code:${code}`, amount);
  if (page) txn.add('pages', amount);
}

function skip(txn: Transaction, job: Job, reason: string, report: string): void {
  log(txn, 'skipped', { report });
  txn.addForRoute('skipped', job.route, 1);
  txn.add(`reason:${reason}`, 1);
}

/** Applies all of the outcome but its records, which it returns. */
function finish(txn: Transaction, { job, ended, page, records, found, level, tally }: Done): string[] {
  if (ended && !markSeen(txn, ended.id) && ended.duplicate !== undefined) {
    skip(txn, job, 'duplicate', ended.duplicate);
    return [];
  }
  txn.addForRoute('done', job.route, 1);
  txn.addForRoute('records', job.route, records.length);
  if (page) txn.add('pages', 1);
  for (const name in tally) txn.add(name, tally[name] ?? 0);
  admit(txn, found, level);
  return records;
}

function appendRecords({ tables }: Transaction, before: number, records: string[]): void {
  let [start, chars] = [0, 0];
  records.forEach((record, index) => {
    chars += record.length;
    if (chars < CHUNK_CHARS && index < records.length - 1) return;
    tables.records.putSync(before + index + 1, records.slice(start, index + 1).join('\n'), { append: true });
    [start, chars] = [index + 1, 0];
  });
}

/** An outcome for a job that the worker does not hold is ignored. */
export function applyOutcomes(txn: Transaction, worker: string, outcomes: Outcome[]): void {
  const before = txn.count('records');
  const records: string[] = [];
  for (const outcome of outcomes) {
    const { job } = outcome;
    if (outcome.kind === 'released') release(txn, worker, job.id);
    else if (!unclaim(txn, worker, job.id)) continue;
    else if (outcome.kind === 'done') for (const record of finish(txn, outcome)) records.push(record);
    else if (outcome.kind === 'again') enqueueLater(txn, job, outcome.afterMs);
    else if (outcome.kind === 'skipped') skip(txn, job, outcome.reason, outcome.report);
    else {
      const undo = { job, code: outcome.code, page: outcome.page };
      log(txn, 'failed', { report: outcome.report, undo });
      countFailure(txn, undo, 1);
    }
  }
  appendRecords(txn, before, records);
}

/** Undoes the failures in `range` that have one of `codes`. Returns how many, and the last position it saw. */
export function undoFailures(
  txn: Transaction,
  codes: string[] | undefined,
  range: { start: number; end: number; limit: number },
): { undone: number; last: number | undefined } {
  const entries = [...txn.tables.failed.getRange(range)];
  let undone = 0;
  for (const { key, value } of entries) {
    const { undo } = JSON.parse(value) as Required<Logged>;
    if (codes && !codes.includes(undo.code)) continue;
    txn.tables.failed.removeSync(key);
    countFailure(txn, undo, -1);
    enqueue(txn, { ...undo.job, crashes: 0 });
    undone++;
  }
  return { undone, last: entries.at(-1)?.key };
}
