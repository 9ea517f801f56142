import { countOutcome } from '../count-outcome.ts';
import { duplicateOf, type Logged, logged, toChunks } from '../logs.ts';
import type { Outcome } from '../sync.ts';
import { admit, enqueue, enqueueLater, markSeen, release, unclaim } from './queue.ts';
import type { Transaction } from './transaction.ts';

/** Marks where a redirect ended, which may turn its outcome into a duplicate. */
function decide(txn: Transaction, outcome: Outcome): Outcome {
  if (outcome.kind !== 'done' || !outcome.ended || markSeen(txn, outcome.ended.id)) return outcome;
  return duplicateOf(outcome) ?? outcome;
}

/** An outcome for a job that the worker does not hold is ignored. */
export function applyOutcomes(txn: Transaction, worker: string, outcomes: Outcome[]): void {
  let last = txn.count('records');
  const records: string[] = [];
  for (const given of outcomes) {
    if (given.kind === 'released') {
      release(txn, worker, given.job.id);
      continue;
    }
    if (!unclaim(txn, worker, given.job.id)) continue;
    const outcome = decide(txn, given);
    countOutcome(txn.ledger.counts, outcome);
    if (outcome.kind === 'done') {
      admit(txn, outcome.found, outcome.level);
      for (const record of outcome.records) records.push(record);
    } else if (outcome.kind === 'again') enqueueLater(txn, outcome.job, outcome.afterMs);
    else if (outcome.kind !== 'released') txn.tables[outcome.kind].putSync(++txn.ledger.arrival, logged(outcome));
  }
  for (const { count, text } of toChunks(records)) {
    last += count;
    txn.tables.records.putSync(last, text, { append: true });
  }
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
    countOutcome(txn.ledger.counts, undo, -1);
    enqueue(txn, { ...undo.job, crashes: 0 });
    undone++;
  }
  return { undone, last: entries.at(-1)?.key };
}
