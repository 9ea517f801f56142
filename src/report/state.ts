import { basename } from 'node:path';
import type { Failure, Skip } from '../engine/reports.ts';
import { CrawlError, type ErrorCode } from '../errors.ts';
import { stateOptions } from '../options/crawl-options.ts';
import { parseOptions } from '../options/parse.ts';
import { recordsOptions, retryOptions } from '../options/state-command-options.ts';
import { parseJson } from '../page/json.ts';
import { latestFolder } from '../run/home.ts';
import { openStore } from '../store/open-store.ts';
import type { Store, Waiting } from '../store/store.ts';
import { readLog } from './logs.ts';
import { readStatus, type Status } from './status.ts';
import { type RecordsOptions, viewRecords } from './stored-records.ts';

/** Which crawl to open. */
export interface StateOptions {
  /** A folder, or a `redis://` or `rediss://` URL. Default: the latest crawl under `.antcrawl/`. */
  state?: string;
  /** Which crawl in a Redis. It is needed only where there are several. */
  name?: string;
}

/**
 * A crawl's state, which workers may be on meanwhile. A call waits while Redis is away, and fails with `STATE` once the
 * crawl has been discarded.
 */
export interface CrawlState {
  /** How the crawl stands. It takes the same time for a crawl of any size. */
  status(): Promise<Status>;
  /** The requests that have failed for good, oldest first. */
  failures(): AsyncIterable<Failure>;
  /** The requests that were left out on purpose, oldest first. */
  skipped(): AsyncIterable<Skip>;
  /** Queues the failed requests again, or those with one of `codes`, for the next run to fetch. Returns how many. */
  retry(codes?: ErrorCode | ErrorCode[]): Promise<number>;
  /**
   * The crawl's records, in the one order that every reader sees. A loader that stores each `_cursor` with its record,
   * and passes the last as `after`, gets each record once.
   */
  records<Item extends object = Record<string, unknown>>(
    options?: RecordsOptions,
  ): AsyncIterable<Item & { _cursor?: string }>;
  /** Lets go of the state, and ends any reading of records. */
  close(): Promise<void>;
}

/** A name that the latest crawl does not have must not lead to it, least of all in `retry`. */
function latestNamed(name: string | undefined): string {
  const folder = latestFolder();
  if (name === undefined || basename(folder).replace(/-\w+$/, '') === name) return folder;
  throw new CrawlError(
    'STATE',
    `The latest crawl is ${folder}, and not '${name}'. Name that one's state with --state.`,
  );
}

/** Opens a crawl that exists, and never begins one. */
export function openExisting({ state, name }: StateOptions, waiting: Waiting = {}): Promise<Store> {
  return openStore({ state: state ?? latestNamed(name), name, create: false, ...waiting });
}

async function* flatten<Item>(batches: AsyncIterable<Item[]>): AsyncGenerator<Item> {
  for await (const batch of batches) yield* batch;
}

/** Opens a crawl's state, to look at it, mend it or read its records. Rejects with `STATE` if there is none. */
export async function openState(options: StateOptions = {}): Promise<CrawlState> {
  const store = await openExisting(parseOptions(stateOptions, { values: options, source: 'code' }));
  const closing = new AbortController();
  return {
    status: () => readStatus(store),
    failures: () => flatten(readLog(store, 'failed')),
    skipped: () => flatten(readLog(store, 'skipped')),
    retry: async (codes) => store.retry(parseOptions(retryOptions, { values: { codes }, source: 'code' }).codes),
    async *records<Item>({ signal: given, ...values }: RecordsOptions = {}) {
      const signal = given ? AbortSignal.any([given, closing.signal]) : closing.signal;
      const view = await viewRecords(store, { ...parseOptions(recordsOptions, { values, source: 'code' }), signal });
      for await (const lines of view.read()) {
        for (const line of lines) {
          if (signal.aborted) return;
          yield parseJson(line) as Item & { _cursor?: string };
        }
      }
    },
    async close() {
      if (closing.signal.aborted) return;
      closing.abort();
      await store.close();
    },
  };
}
