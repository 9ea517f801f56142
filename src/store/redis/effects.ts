import { countOutcome } from '../count-outcome.ts';
import type { Counts } from '../counts.ts';
import { jobToLine } from '../job-line.ts';
import { duplicateOf, logged, toChunks } from '../logs.ts';
import type { Job, Outcome } from '../sync.ts';
import { toLuaJson } from './scripts.ts';

interface Chunk {
  records: number;
  chars: number;
  /** The records' lines or, where the crawl has shards, the id under which they are stored. */
  content: string;
}

/** What a run of outcomes does to the state, summed up here so that Redis has little to do. */
interface Effect {
  counts: Counts;
  chunks: Chunk[];
  found: { level: number; jobs: Job[] }[];
  again: { job: string; afterMs: number }[];
  failed: string[];
  skipped: string[];
}

/** The outcome of a redirect, whose effect depends on whether the id that it ended on is new. */
interface Ending {
  id: string;
  ifNew: Effect;
  ifSeen: Effect;
}

export type Step = Effect | Ending;

function effectOf(outcomes: Outcome[]): Effect {
  const counts = { active: -outcomes.length };
  const effect: Effect = { counts, chunks: [], found: [], again: [], failed: [], skipped: [] };
  const records: string[] = [];
  for (const outcome of outcomes) {
    countOutcome(counts, outcome);
    if (outcome.kind === 'again') effect.again.push({ job: jobToLine(outcome.job), afterMs: outcome.afterMs });
    else if (outcome.kind === 'failed' || outcome.kind === 'skipped') effect[outcome.kind].push(logged(outcome));
    else if (outcome.kind === 'done') {
      for (const record of outcome.records) records.push(record);
      if (effect.found.at(-1)?.level !== outcome.level) effect.found.push({ level: outcome.level, jobs: [] });
      const found = effect.found.at(-1)?.jobs ?? [];
      for (const job of outcome.found) found.push(job);
    }
  }
  effect.chunks = toChunks(records).map(({ count, text }) => ({ records: count, chars: text.length, content: text }));
  return effect;
}

/** The steps that apply `outcomes`, none of which is a release. */
export function stepsOf(outcomes: Outcome[]): Step[] {
  const steps: Step[] = [];
  let run: Outcome[] = [];
  for (const outcome of outcomes) {
    if (outcome.kind !== 'done' || !outcome.ended) {
      run.push(outcome);
      continue;
    }
    if (run.length > 0) steps.push(effectOf(run));
    run = [];
    const ifNew = effectOf([outcome]);
    const duplicate = duplicateOf(outcome);
    steps.push({ id: outcome.ended.id, ifNew, ifSeen: duplicate ? effectOf([duplicate]) : ifNew });
  }
  return run.length > 0 ? [...steps, effectOf(run)] : steps;
}

/** The effects that have records and found jobs. */
export function effectsOf(steps: Step[]): Effect[] {
  return steps.map((step) => ('id' in step ? step.ifNew : step));
}

/** A step as sync.lua takes it, without the found jobs that are known to be `seen`. */
export function encodeStep(step: Step, seen: Set<string>): object | string {
  const encode = (effect: Effect) => ({
    ...effect,
    found: effect.found
      .map(({ level, jobs }) => ({ level, jobs: jobs.filter(({ id }) => !seen.has(id)).map(jobToLine) }))
      .filter(({ jobs }) => jobs.length > 0),
  });
  if (!('id' in step)) return encode(step);
  return step.id + toLuaJson({ ifNew: encode(step.ifNew), ifSeen: encode(step.ifSeen) });
}
