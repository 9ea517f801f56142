import { setTimeout as sleep } from 'node:timers/promises';
import { CrawlError } from '../errors.ts';
import { watchAbort } from '../fetch/abort.ts';
import { type Outlook, parseCursor, RecordView, type ViewOptions } from '../output/record-view.ts';
import type { Store } from '../store/store.ts';

/** Which of a crawl's records are read. */
export interface RecordsOptions {
  /** Wait for more until the crawl is finished. Default: end with those that are there. */
  follow?: boolean;
  /** Add `_cursor` to each record. Default: `false`. */
  cursor?: boolean;
  /** Begin after the record that had this `_cursor`. */
  after?: string;
  /** Ends the reading, with no error. */
  signal?: AbortSignal;
}

const POLL_MS = 100;

/** A view that ends as soon as its signal is aborted, however many records are left and even while Redis is away. */
class AbortableView extends RecordView {
  readonly #signal: AbortSignal;

  constructor(store: Store, options: ViewOptions, signal: AbortSignal) {
    super(store, options);
    this.#signal = signal;
  }

  override async *read(): AsyncGenerator<string[]> {
    const batches = super.read();
    while (!this.#signal.aborted) {
      const next = await new Promise<IteratorResult<string[]> | undefined>((resolve, reject) => {
        const unwatch = watchAbort(this.#signal, () => resolve(undefined));
        batches.next().then(resolve, reject).finally(unwatch);
      });
      if (!next || next.done) return;
      yield next.value;
    }
  }
}

/** The records of a crawl that other processes may be working on. Throws if `after` is no cursor of this crawl. */
export async function viewRecords(
  store: Store,
  options: RecordsOptions & { signal: AbortSignal },
): Promise<RecordView> {
  const { follow, cursor, signal } = options;
  const { info, counts } = await store.snapshot();
  const after = options.after === undefined ? undefined : parseCursor(options.after, info.id);
  const { records = 0 } = counts;
  if (after && after.records > records) {
    const message = `The cursor is at record ${after.records}, but the crawl in ${store.place} has only ${records}. Its state has lost records, or is an older copy.`;
    throw new CrawlError('STATE', message);
  }
  async function wait(): Promise<Outlook> {
    if ((await store.snapshot()).finished) return 'ended';
    // A loader cannot take back the record of a failure that `retry` undoes, so it gets those only at the end.
    if (!follow) return cursor || after ? 'cut' : 'ended';
    await sleep(POLL_MS);
    return signal.aborted ? 'cut' : 'more';
  }
  return new AbortableView(store, { after, cursorFor: cursor ? info.id : undefined, wait }, signal);
}
