import type { Counts } from './counts.ts';
import type { Failure } from './logs.ts';
import type { Outcome } from './sync.ts';

/** Adds what an outcome counts for to `counts`, or with a `sign` of -1 takes it back. */
export function countOutcome(counts: Counts, outcome: Outcome | Failure, sign: 1 | -1 = 1): Counts {
  const add = (name: string, amount = 1) => {
    counts[name] = (counts[name] ?? 0) + sign * amount;
  };
  const addForRoute = (name: string, amount = 1) => {
    add(name, amount);
    add(`${name}:${outcome.job.route}`, amount);
  };
  if (outcome.kind === 'again' || outcome.kind === 'released') return counts;
  addForRoute(outcome.kind);
  if (outcome.kind === 'skipped') add(`reason:${outcome.reason}`);
  else if (outcome.page) add('pages');
  if (outcome.kind === 'failed') add(`code:${outcome.code}`);
  if (outcome.kind === 'done') {
    addForRoute('records', outcome.records.length);
    for (const name in outcome.tally) add(name, outcome.tally[name] ?? 0);
  }
  return counts;
}
