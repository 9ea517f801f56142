import type { Failure } from '../engine/reports.ts';
import { messageOf } from '../errors.ts';
import { LatestFailures } from '../report/logs.ts';
import { readStatus, type Status } from '../report/status.ts';
import type { Store } from '../store/store.ts';
import { History, type Series } from './history.ts';
import { LatestRecords, type Preview } from './latest-records.ts';

/** What was last seen of a crawl. */
interface Sight {
  status: Status;
  failures: Failure[];
  records: Preview[];
  history: Series;
}

const LOOK_MS = 1000;
/** A crawl's own dashboard has its first look before any worker has joined. */
const SECOND_LOOK_MS = 250;
/** A look at Redis waits for as long as Redis is away. */
const STALE_MS = 3000;
const MOST_FAILURES = 20;

function watch(store: Store): () => Promise<Sight> {
  const [failures, records] = [new LatestFailures(store, MOST_FAILURES), new LatestRecords(store)];
  const history = new History();
  return async () => {
    const status = await readStatus(store);
    const latest = { failures: await failures.read(), records: await records.read(status.records) };
    history.add({ atMs: Date.now(), rate: status.rate, queued: status.queued + status.active });
    return { status, ...latest, history: history.series };
  };
}

/** Looks at a crawl once a second, so that the crawl bears the same small cost for any number of viewers. */
export class Monitor {
  readonly #reopen: (() => Promise<Store>) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #look: () => Promise<Sight>;
  #sight: Sight;
  #fault: string | undefined;
  #lookingSinceMs: number | undefined;

  /** `reopen` is tried after a fault, to find the crawl that has taken the place of a discarded one. */
  static async start(store: Store, reopen?: () => Promise<Store>): Promise<Monitor> {
    const look = watch(store);
    return new Monitor(look, await look(), reopen);
  }

  private constructor(look: () => Promise<Sight>, first: Sight, reopen?: () => Promise<Store>) {
    this.#look = look;
    this.#sight = first;
    this.#reopen = reopen;
    this.#refreshIn(SECOND_LOOK_MS);
  }

  get sight(): Sight {
    return this.#sight;
  }

  /** Why the sight is out of date, if it is. */
  get problem(): string | undefined {
    const isStale = this.#lookingSinceMs !== undefined && performance.now() - this.#lookingSinceMs > STALE_MS;
    return this.#fault ?? (isStale ? 'The state does not answer.' : undefined);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #refreshIn(waitMs: number): void {
    this.#timer = setTimeout(() => {
      this.#refreshIn(LOOK_MS);
      void this.#refresh();
    }, waitMs);
  }

  async #refresh(): Promise<void> {
    if (this.#lookingSinceMs !== undefined) return;
    this.#lookingSinceMs = performance.now();
    try {
      if (this.#fault && this.#reopen) this.#look = watch(await this.#reopen());
      this.#sight = await this.#look();
      this.#fault = undefined;
    } catch (error) {
      this.#fault = messageOf(error);
    }
    this.#lookingSinceMs = undefined;
  }
}
