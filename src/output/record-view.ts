import { setImmediate } from 'node:timers/promises';
import type { FailureReport } from '../engine/reports.ts';
import { CrawlError } from '../errors.ts';
import type { Store } from '../store/store.ts';

/** How far a reader has come: through the records, and through the failures that a plain crawl makes records of. */
export interface Cursor {
  records: number;
  failures: number;
}

/** A cursor holds the crawl's id, so that one from a discarded crawl cannot skip the records of the next. */
export function parseCursor(text: string, crawlId: string): Cursor {
  const [, id, records, failures] = /^(\w+)-(\d+)-(\d+)$/.exec(text) ?? [];
  if (id === crawlId) return { records: Number(records), failures: Number(failures) };
  const why = id ? 'belongs to another crawl, or to one that was discarded' : 'is not the _cursor of a record';
  throw new CrawlError('INVALID_OPTIONS', `--after: '${text}' ${why}.`);
}

/** Whether `more` records may come, the crawl has `ended`, or the reading is `cut` short. */
export type Outlook = 'more' | 'ended' | 'cut';

export interface ViewOptions {
  after?: Cursor;
  /** The crawl's id, to add `_cursor` to each record. */
  cursorFor?: string;
  /**
   * Called when all records so far have been read. With `more` the view looks again. Otherwise it reads what came
   * meanwhile and ends, with the failures' records only if the crawl has ended.
   */
  wait(records: number): Promise<Outlook>;
}

const FAILURES_AT_ONCE = 500;

/** A crawl's records as lines of JSON, in the one order that every reader sees. */
export class RecordView {
  /** What has been handed out so far. */
  readonly position: Cursor;
  readonly #store: Store;
  readonly #options: ViewOptions;

  constructor(store: Store, options: ViewOptions) {
    this.#store = store;
    this.#options = options;
    this.position = this.#start;
  }

  get #start(): Cursor {
    return { records: 0, failures: 0, ...this.#options.after };
  }

  async *read(): AsyncGenerator<string[]> {
    let outlook: Outlook;
    do {
      yield* this.#records(this.position);
      outlook = await this.#options.wait(this.position.records);
    } while (outlook === 'more');
    yield* this.#records(this.position);
    if (outlook === 'ended') yield* this.#failures(this.position);
  }

  /** What `read` gave, once more. */
  async *reread(): AsyncGenerator<string[]> {
    const cursor = this.#start;
    yield* this.#records(cursor, this.position.records);
    yield* this.#failures(cursor, this.position.failures);
  }

  async *#records(cursor: Cursor, end = Number.POSITIVE_INFINITY): AsyncGenerator<string[]> {
    while (cursor.records < end) {
      const lines = (await this.#store.records(cursor.records)).slice(0, end - cursor.records);
      if (lines.length === 0) return;
      yield lines.map((line) => {
        cursor.records++;
        return this.#stamped(line, cursor);
      });
      // A store that answers at once would otherwise keep a long log's reader from ever yielding to a lease or a signal.
      await setImmediate();
    }
  }

  async *#failures(cursor: Cursor, end = Number.POSITIVE_INFINITY): AsyncGenerator<string[]> {
    while (cursor.failures < end) {
      const entries = await this.#store.log('failed', cursor.failures, FAILURES_AT_ONCE);
      const lines = entries.flatMap(({ position, report }) => {
        cursor.failures = position;
        const { record } = JSON.parse(report) as FailureReport;
        return record === undefined || position > end ? [] : this.#stamped(record, cursor);
      });
      if (lines.length > 0) yield lines;
      if (entries.length < FAILURES_AT_ONCE) return;
    }
  }

  #stamped(line: string, { records, failures }: Cursor): string {
    const { cursorFor } = this.#options;
    if (cursorFor === undefined) return line;
    return `${line.slice(0, -1)}${line === '{}' ? '' : ','}"_cursor":"${cursorFor}-${records}-${failures}"}`;
  }
}
