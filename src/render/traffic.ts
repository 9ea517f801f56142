import type { TabRequest } from './tab.ts';

/** How long the browser may take to hand a request over, or to take its answer in. It does not report every end. */
const HANDOVER_MS = 1500;
/** A request that is made more often than this is a poll. */
const MAX_REPEATS = 3;
/** So is one whose path has been answered this often, whatever its query. */
const MAX_PATH_ANSWERS = 30;
/** A time or a random number, as added to get past caches. */
const CACHE_BUSTER = /(?<=[?&=])(?:1\d{12}|0\.\d{8,})(?=&|$)/g;

/** A request that the crawl is answering. */
export interface Pending {
  readonly isPoll: boolean;
  /** When it went on the wire. */
  sentAtMs?: number;
}

/** What a page has asked for and not got yet. */
export class Traffic {
  /** Grows whenever a request that is not a poll begins or ends. */
  events = 0;
  readonly #pending = new Set<Pending>();
  /** Requests that are with the browser, and until when they are believed to be. */
  readonly #inBrowser = new Map<string, number>();
  readonly #seen = new Set<string>();
  readonly #ended = new Set<string>();
  readonly #repeats = new Map<string, number>();
  readonly #pathAnswers = new Map<string, number>();

  get isSilent(): boolean {
    return this.#pending.size === 0;
  }

  /** Whether the page waits for a request. One that has been on the wire for `patienceMs` is taken for a long poll. */
  isAwaited(patienceMs: number): boolean {
    const nowMs = performance.now();
    return (
      [...this.#inBrowser.values()].some((untilMs) => untilMs > nowMs) ||
      [...this.#pending].some(({ isPoll, sentAtMs = nowMs }) => !isPoll && nowMs - sentAtMs < patienceMs)
    );
  }

  announce(id: string): void {
    if (!this.#seen.has(id)) this.#inBrowser.set(id, performance.now() + HANDOVER_MS);
  }

  end(id: string): void {
    this.#ended.add(id);
    if (this.#inBrowser.delete(id)) this.events++;
  }

  /** Counts `request` as pending while `answer` runs. */
  async during<Result>(request: TabRequest, answer: (pending: Pending) => Promise<Result>): Promise<Result> {
    const { id, method, url, body } = request;
    const key = `${method} ${url.replace(CACHE_BUSTER, '')} ${body?.toString('latin1', 0, 4096)}`;
    const path = url.replace(/\?.*/, '');
    const repeats = this.#repeats.get(key) ?? 0;
    this.#repeats.set(key, repeats + 1);
    const pending = { isPoll: repeats >= MAX_REPEATS || (this.#pathAnswers.get(path) ?? 0) >= MAX_PATH_ANSWERS };
    this.#pending.add(pending);
    if (id) {
      this.#seen.add(id);
      this.#inBrowser.delete(id);
    }
    try {
      return await answer(pending);
    } finally {
      this.#pending.delete(pending);
      this.#pathAnswers.set(path, (this.#pathAnswers.get(path) ?? 0) + 1);
      if (!pending.isPoll) this.events++;
      if (!pending.isPoll && id && !this.#ended.has(id)) this.#inBrowser.set(id, performance.now() + HANDOVER_MS);
    }
  }
}
