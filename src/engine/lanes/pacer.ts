import { setTimeout as sleep } from 'node:timers/promises';
import { CrawlError } from '../../errors.ts';
import type { Reply } from '../../fetch/hop.ts';
import { retryAfterMs } from '../../fetch/next-step.ts';
import type { CrawlSettings } from '../../options/crawl-options.ts';
import {
  afterAnswer,
  afterRefusal,
  gapMs,
  type HostPace,
  isFailing,
  MAX_RETRY_AFTER_MS,
  refusalIn,
} from '../../policy/pace.ts';
import type { Grant, HostReport } from '../../store/sync.ts';

/** A hop that has come back. */
export interface Observation {
  result: Reply | CrawlError;
  startedAtMs: number;
  /** The request has failed before. */
  repeated: boolean;
  /** The URL, if asking for it again is harmless. */
  canary?: string;
}

/** Spaces the request starts on one host during a turn, and adapts the host's pace to its responses. */
export class Pacer {
  #pace: HostPace = {};
  #changed = false;
  /** The host is not shared, and no other worker holds it. */
  #sole = false;
  #lastStartAtMs = Number.NEGATIVE_INFINITY;
  #restUntilMs = 0;
  #refusedAtMs = 0;
  #restIsNews = false;
  #waiters = 0;
  #latencyMs = 0;
  readonly #settings: CrawlSettings;
  readonly #onChange: (urgent: boolean) => void;

  /** `onChange` is called when a request may have become possible, or when other workers must hear of the pace soon. */
  constructor(settings: CrawlSettings, onChange: (urgent: boolean) => void) {
    this.#settings = settings;
    this.#onChange = onChange;
  }

  get pace(): HostPace {
    return this.#pace;
  }

  get sole(): boolean {
    return this.#sole;
  }

  get gapMs(): number {
    return gapMs(this.#pace, this.#settings);
  }

  /** There is something to tell the store. */
  get hasNews(): boolean {
    return this.#changed || this.#restIsNews;
  }

  /** The time until a request may start. */
  get waitMs(): number {
    const atMs = Math.max(this.#restUntilMs, this.#lastStartAtMs + this.gapMs);
    return Math.max(0, atMs - performance.now());
  }

  /** No new job should begin, however long it would have to wait: another is first, or another worker is in the way. */
  get blocked(): boolean {
    return this.#waiters > 0 || this.#overlapsOthers;
  }

  /** A gap cannot be kept between workers, so a host that has one needs a single holder. */
  get #overlapsOthers(): boolean {
    return !this.#sole && this.gapMs > 0;
  }

  update(changes: Partial<HostPace>): void {
    this.#set({ ...this.#pace, ...changes });
  }

  rest(restMs: number, rest: HostPace['rest']): void {
    this.#restUntilMs = Math.max(this.#restUntilMs, performance.now() + restMs);
    this.#restIsNews = true;
    this.update({ rest });
    this.#onChange(true);
  }

  /** Takes the host's next start, and says so, unless it is more than `patienceMs` away. A promise if it has to wait. */
  start(patienceMs: number): boolean | Promise<boolean> {
    const { waitMs } = this;
    if (waitMs > patienceMs || (this.#overlapsOthers && Number.isFinite(patienceMs))) return false;
    if (waitMs > 0) return this.#startAfter(waitMs, patienceMs);
    this.#lastStartAtMs = performance.now();
    return true;
  }

  /** Gives a start back, since the host was not asked after all. */
  unstart(): void {
    this.#lastStartAtMs = Number.NEGATIVE_INFINITY;
  }

  /** Learns from a hop, and says whether the host has been down for so long that it should be given up. */
  observe({ result, startedAtMs, repeated, canary }: Observation): boolean {
    const refusal = refusalIn(result);
    const reply = result instanceof CrawlError ? undefined : result;
    if (!refusal) {
      if (!reply) return false;
      this.#latencyMs = performance.now() - startedAtMs;
      this.#set(afterAnswer(this.#pace));
      if (canary && reply.status < 300 && !this.#pace.canary) this.update({ canary });
      return false;
    }
    let givenUp = false;
    // What was already under way at the last refusal belongs to the same burst.
    if (startedAtMs >= this.#refusedAtMs) {
      this.#refusedAtMs = performance.now();
      const unreached = result instanceof CrawlError && !result.sent;
      const intervalMs = Math.max(this.gapMs, this.#latencyMs / this.#settings.hostConcurrency);
      const next = afterRefusal(this.#pace, { refusal, repeated, unreached, intervalMs }, this.#settings);
      ({ givenUp } = next);
      this.#set(next.pace);
      if (next.restMs > 0) this.rest(next.restMs, 'back-off');
    }
    const askedMs = reply && retryAfterMs(reply.headers);
    if (askedMs) this.rest(Math.min(askedMs, MAX_RETRY_AFTER_MS), 'retry-after');
    this.#onChange(true);
    return givenUp;
  }

  /** What the store should know. A worker that is `leaving` hands the rest of the gap on to the next holder. */
  report(leaving: boolean): Pick<HostReport, 'pace' | 'restMs'> {
    const { gapMs } = this;
    const pace = { shared: this.#pace.shared === true, gapMs, data: JSON.stringify(this.#pace) };
    const restMs = leaving ? this.waitMs : this.#restIsNews ? this.#restUntilMs - performance.now() : 0;
    const report = { pace: this.#changed ? pace : undefined, restMs: Math.max(0, restMs) };
    this.#changed = false;
    this.#restIsNews = false;
    return report;
  }

  accept({ pace, sole, waitMs }: Grant): void {
    if (waitMs > 0) this.#restUntilMs = Math.max(this.#restUntilMs, performance.now() + waitMs);
    // What was learnt while the call was in flight is newer than the reply.
    if (this.#changed) return;
    // A worker with a --delay that the earlier ones lacked, or with a new host, has a gap to announce.
    if (pace !== undefined) this.#pace = JSON.parse(pace);
    this.#sole = sole && !this.#pace.shared;
    if (this.gapMs > 0 && (pace === undefined || this.#pace.shared)) this.update({});
  }

  #set(pace: HostPace): void {
    if (pace === this.#pace) return;
    const shared = pace.shared && gapMs(pace, this.#settings) === 0 && !isFailing(pace);
    this.#pace = { ...pace, shared };
    this.#changed = true;
    if (shared) this.#sole = false;
  }

  async #startAfter(waitMs: number, patienceMs: number): Promise<boolean> {
    this.#waiters++;
    // Unreferenced, because a worker that has stopped must not be kept alive by a visit that it abandoned.
    await sleep(Math.ceil(waitMs), undefined, { ref: false });
    this.#waiters--;
    const started = this.start(patienceMs - waitMs);
    this.#onChange(false);
    return started;
  }
}
