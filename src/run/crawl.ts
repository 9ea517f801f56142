import { CrawlError } from '../errors.ts';
import type { CrawlOptions } from '../options/crawl-options.ts';
import { parseJson } from '../page/json.ts';
import type { Target } from '../recipe/make-plan.ts';
import type { Recipe, RecordOf, Request } from '../recipe/recipe.ts';
import { openStore } from '../store/open-store.ts';
import { type CrawlEvents, Run } from './run.ts';
import type { Summary } from './summary.ts';

/**
 * A crawl that is running. Iterating over it gives all of the crawl's records, also those of earlier runs and of other
 * workers. A slow loop slows the crawl, and leaving the loop stops it.
 */
export interface CrawlRun<Item> extends AsyncIterable<Item> {
  /** Rejects with a `CrawlError` for bad options, a fault of the state or the output, or if no start URL gave a page. */
  readonly done: Promise<Summary>;
  /** Starts no more requests, and commits those under way. Returns `done`. The same crawl can be resumed later. */
  stop(): Promise<Summary>;
  on<Name extends keyof CrawlEvents>(event: Name, listener: (...details: CrawlEvents[Name]) => void): this;
}

async function* recordsOf<Item>(run: Run, done: Promise<Summary>): AsyncGenerator<Item> {
  // The loop throws whatever `done` rejects with.
  done.catch(() => {});
  const reader = run.readers.join();
  let isWhole = false;
  try {
    // A store of its own, since the loop may outlast the run.
    const store = await openStore((await run.opened).address);
    try {
      for await (const lines of reader.view(store).read()) for (const line of lines) yield parseJson(line) as Item;
      isWhole = true;
    } finally {
      await store.close();
    }
  } finally {
    reader.leave();
    if (!isWhole) run.stop();
    await run.result.catch(() => {});
  }
  await done;
}

/** Starts a crawl of a recipe, or resumes it. `options` override the recipe's. */
export function crawl<Name extends string, Item extends object>(
  recipe: Recipe<Name, Item>,
  options?: CrawlOptions,
): CrawlRun<RecordOf<Item>>;
/** Starts a crawl of some URLs or of a recipe file, or resumes it. */
export function crawl<Item extends object = Record<string, unknown>>(
  start: string | URL | (string | URL | Request)[],
  options?: CrawlOptions,
): CrawlRun<Item>;
export function crawl(start: unknown, options: CrawlOptions = {}): CrawlRun<unknown> {
  const run = new Run([start].flat() as Target[], { values: options, source: 'code' }, false);
  const done = run.result.then(({ summary, problem }) => {
    if (problem) throw new CrawlError(problem.code ?? 'INVALID_URL', problem.message);
    return summary;
  });
  return {
    done,
    stop() {
      run.stop();
      return done;
    },
    on(event, listener) {
      run.on(event, listener as never);
      return this;
    },
    [Symbol.asyncIterator]: () => recordsOf(run, done),
  };
}
