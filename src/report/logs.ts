import { type Failure, published, type Skip } from '../engine/reports.ts';
import type { LogEntry, Store } from '../store/store.ts';

interface Entries {
  failed: Failure;
  skipped: Skip;
}

const ENTRIES_AT_ONCE = 1000;

/** The failed or the skipped requests in batches, oldest first. */
export async function* readLog<Kind extends keyof Entries>(store: Store, kind: Kind): AsyncGenerator<Entries[Kind][]> {
  for (let after = 0; ; ) {
    const entries = await store.log(kind, after, ENTRIES_AT_ONCE);
    const last = entries.at(-1);
    if (!last) return;
    yield entries.map(({ report }) => published(report));
    after = last.position;
  }
}

/** The last few failures. A log is read only forwards, so its end is found by doubling steps and then halving them. */
export class LatestFailures {
  readonly #store: Store;
  readonly #count: number;
  /** Where the last look began. */
  #after = 0;

  constructor(store: Store, count: number) {
    this.#store = store;
    this.#count = count;
  }

  /** Newest first. */
  async read(): Promise<Failure[]> {
    let entries = await this.#look(this.#after);
    if (entries.length < this.#count && this.#after > 0) {
      // A retry has taken some out, and earlier ones take their place.
      this.#after = 0;
      entries = await this.#look(0);
    }
    if (entries.length > this.#count) {
      this.#after = await this.#findStart();
      entries = await this.#look(this.#after);
    }
    return entries
      .slice(-this.#count)
      .reverse()
      .map(({ report }) => published(report));
  }

  #look(after: number): Promise<LogEntry[]> {
    return this.#store.log('failed', after, this.#count + 1);
  }

  /** The first position that has no more than `count` entries after it. */
  async #findStart(): Promise<number> {
    const isEarly = async (after: number): Promise<boolean> => (await this.#look(after)).length > this.#count;
    let [early, step] = [this.#after, 1];
    for (; await isEarly(early + step); step *= 2) early += step;
    for (step /= 2; step >= 1; step /= 2) if (await isEarly(early + step)) early += step;
    return early + 1;
  }
}
