import { type Outlook, RecordView } from '../output/record-view.ts';
import type { Store } from '../store/store.ts';

/** The readers of a running crawl's records: wakes them when there are more, and knows how far the slowest is. */
export class Readers {
  readonly #positions = new Set<() => number>();
  #wakers: (() => void)[] = [];
  #records = 0;
  #outlook: Outlook = 'more';

  get readUpTo(): number {
    return Math.min(...[...this.#positions].map((position) => position()));
  }

  /** Runs a reader, which holds the crawl back from now on if it is slow, until the returned `leave` is called. */
  join(): { view(store: Store): RecordView; leave(): void } {
    let view: RecordView | undefined;
    const position = (): number => view?.position.records ?? 0;
    this.#positions.add(position);
    return {
      view: (store) => {
        view = new RecordView(store, { wait: (records) => this.#wait(records) });
        return view;
      },
      leave: () => void this.#positions.delete(position),
    };
  }

  committed(records: number): void {
    if (records === this.#records) return;
    this.#records = records;
    this.#wake();
  }

  /** The first word holds. */
  end(outlook: 'ended' | 'cut'): void {
    if (this.#outlook === 'more') this.#outlook = outlook;
    this.#wake();
  }

  async #wait(records: number): Promise<Outlook> {
    if (this.#outlook === 'more' && records >= this.#records)
      await new Promise<void>((wake) => this.#wakers.push(wake));
    return this.#outlook;
  }

  #wake(): void {
    for (const wake of this.#wakers.splice(0)) wake();
  }
}
