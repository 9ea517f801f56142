import { setImmediate } from 'node:timers/promises';
import { toJob } from '../engine/job.ts';
import { Recent } from '../engine/recent.ts';
import { idFor, taskFor } from '../engine/task.ts';
import { factsOf, noteOf } from '../engine/territory.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import type { Store } from '../store/store.ts';
import type { Job, Note } from '../store/sync.ts';
import type { StartList } from './start-list.ts';

/** A commit costs about the same for few jobs as for many, until it no longer fits in memory. */
const JOBS_A_COMMIT = 10_000;
const FACT_CHARS = 20_000_000;

/** Queues the start requests, with the scope and trust that they establish. Returns how many, unless it was stopped. */
export async function seed(
  store: Store,
  list: StartList,
  settings: CrawlSettings,
  stop: AbortSignal,
): Promise<number | undefined> {
  const noted = new Recent(FACT_CHARS);
  let count = 0;
  let jobs: Job[] = [];
  let notes: Note[] = [];
  for await (const batch of list.batches()) {
    count += batch.length;
    for (const request of batch) {
      const { invalid } = request;
      jobs.push(toJob(idFor(request), taskFor(request, { role: 'start', depth: 0, invalid })));
      const facts = invalid ? [] : factsOf(new URL(request.ask.url), settings);
      for (const fact of facts) if (noted.add(fact)) notes.push(noteOf(fact));
      if (jobs.length < JOBS_A_COMMIT) continue;
      await store.seed(jobs, notes);
      [jobs, notes] = [[], []];
      await setImmediate();
      if (stop.aborted) return undefined;
    }
  }
  await store.seed(jobs, notes);
  return count;
}
