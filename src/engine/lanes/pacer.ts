import { setTimeout as sleep } from 'node:timers/promises';
import { CrawlError } from '../../errors.ts';
import type { Reply } from '../../fetch/hop.ts';
import type { CrawlSettings } from '../../options/crawl-options.ts';
import { afterAnswer, afterProbe, afterRefusal } from '../../policy/outage.ts';
import { askedPauseMs, gapMs, type HostPace, mayBeShared, type Refusal, refusalIn } from '../../policy/pace.ts';
import type { Grant, HostReport } from '../../store/sync.ts';
import type { CrawlHop } from '../crawl-hop.ts';

/** A longer URL is not worth keeping with the host. */
const MAX_CANARY_LENGTH = 500;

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
  /** A better canary than the first page, which a cache may serve while the rest is down. */
  #lastGoodUrl: string | undefined;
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

  /** Lets other workers hold the host too, if its pace allows. */
  share(): void {
    if (!this.#pace.shared && mayBeShared(this.#pace, this.#settings)) this.update({ shared: true });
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
  observe(hop: CrawlHop, result: Reply | CrawlError, startedAtMs: number): boolean {
    const reply = result instanceof CrawlError ? undefined : result;
    // A probe that fails in any way has not shown the host to be up.
    const refusal = refusalIn(result) ?? (!reply && hop.purpose === 'probe' ? 'down' : undefined);
    let givenUp = false;
    if (!refusal) {
      if (reply) this.#answered(hop, reply, startedAtMs);
    } else if (startedAtMs >= this.#refusedAtMs) {
      // What was already under way at the last refusal belongs to the same burst.
      givenUp = this.#refused(refusal, hop);
    }
    const askedMs = askedPauseMs(reply, hop.settings);
    if (askedMs > 0) this.rest(askedMs, 'retry-after');
    return givenUp;
  }

  /** What the store should know. A worker that is `leaving` hands the rest of the gap on to the next holder. */
  report(leaving: boolean): Pick<HostReport, 'pace' | 'restMs'> {
    const pace = this.#changed
      ? { shared: this.#pace.shared === true, gapMs: this.gapMs, data: JSON.stringify(this.#pace) }
      : undefined;
    const restMs = leaving ? this.waitMs : this.#restIsNews ? this.#restUntilMs - performance.now() : 0;
    this.#changed = false;
    this.#restIsNews = false;
    return { pace, restMs: Math.max(0, restMs) };
  }

  accept({ pace, sole, waitMs }: Grant): void {
    if (waitMs > 0) this.#restUntilMs = Math.max(this.#restUntilMs, performance.now() + waitMs);
    // What was learnt while the call was in flight is newer than the reply.
    if (this.#changed) return;
    if (pace !== undefined) this.#pace = JSON.parse(pace);
    this.#sole = sole && !this.#pace.shared;
    // A worker with a --delay that the earlier ones lacked, or with a new host, has a gap to announce.
    if (this.gapMs > 0 && (pace === undefined || this.#pace.shared)) this.update({});
  }

  #answered({ method, url, purpose }: CrawlHop, { status }: Reply, startedAtMs: number): void {
    this.#latencyMs = performance.now() - startedAtMs;
    this.#set(purpose === 'probe' ? afterProbe(this.#pace) : afterAnswer(this.#pace));
    if (status >= 300 || method !== 'GET' || url.length > MAX_CANARY_LENGTH) return;
    this.#lastGoodUrl = url;
    if (!this.#pace.canary) this.update({ canary: url });
  }

  #refused(refusal: Refusal, { attempt }: CrawlHop): boolean {
    this.#refusedAtMs = performance.now();
    const intervalMs = Math.max(this.gapMs, this.#latencyMs / this.#settings.hostConcurrency);
    const { pace, restMs, givenUp } = afterRefusal(
      { ...this.#pace, canary: this.#lastGoodUrl ?? this.#pace.canary },
      { refusal, attempt, intervalMs },
      this.#settings,
    );
    this.#set(pace);
    if (restMs > 0) this.rest(restMs, 'back-off');
    this.#onChange(true);
    return givenUp;
  }

  #set(pace: HostPace): void {
    if (pace === this.#pace) return;
    const shared = pace.shared && mayBeShared(pace, this.#settings);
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
