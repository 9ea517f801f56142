import type { CrawlSettings } from '../../options/crawl-options.ts';
import { isFailing } from '../../policy/pace.ts';
import type { Grant, HostReport, Job } from '../../store/sync.ts';
import { LaneCookies } from './lane-cookies.ts';
import { Pacer } from './pacer.ts';

/** How often a worker asks about a host that it holds, to hear of pauses and of other workers' wishes. */
export const REPORT_MS = 100;
/** While other hosts wait, a turn starts nothing after this. */
const TURN_MS = 2000;
/** An idle host that must wait for longer is left to the store, so that it takes no room here. */
const HOLD_MS = 50;
const MAX_QUEUE = 2000;

/** What a lane needs to know of the worker, to say what it wants. */
export interface Situation {
  /** Other hosts are waiting for a turn. */
  crowded: boolean;
  /** The worker starts nothing for now. */
  halted: boolean;
  /** How far ahead a lane is stocked with jobs. */
  horizonMs: number;
}

/** One worker's turn on one host: its slots, the jobs that it has claimed there, the pace and the cookies. */
export class Lane {
  readonly host: string;
  readonly pacer: Pacer;
  readonly cookies: LaneCookies;
  /** The next job is the last. */
  #queue: Job[] = [];
  #slots = 0;
  #running = 0;
  /** Visits that are finding out what robots.txt says. */
  learning = 0;
  /** The time that its visits have taken, added up. */
  servedMs = 0;
  #yielding = false;
  #finishedLately = false;
  #visitMs: number | undefined;
  #reportedAtMs: number = performance.now();
  #firstStartAtMs: number | undefined;

  constructor(host: string, settings: CrawlSettings, onChange: (urgent: boolean) => void) {
    this.host = host;
    this.cookies = new LaneCookies(settings);
    this.pacer = new Pacer(settings, onChange);
  }

  get running(): number {
    return this.#running;
  }

  get queued(): number {
    return this.#queue.length;
  }

  /** The requests that it could have in flight. */
  get demand(): number {
    return Math.max(this.#running, Math.min(this.#usableSlots, this.#running + this.#queue.length));
  }

  /** It has a job and a slot for it, although the pace may make it wait. */
  get hasWork(): boolean {
    return this.#queue.length > 0 && this.#running < this.#usableSlots && !this.#yielding && !this.pacer.blocked;
  }

  get #usableSlots(): number {
    return isFailing(this.pacer.pace) ? Math.min(1, this.#slots) : this.#slots;
  }

  take(): Job | undefined {
    this.#running++;
    this.#firstStartAtMs ??= performance.now();
    return this.#queue.pop();
  }

  finish(tookMs: number): void {
    this.#running--;
    this.servedMs += tookMs;
    this.#finishedLately = true;
    this.#visitMs = this.#visitMs === undefined ? tookMs : 0.9 * this.#visitMs + 0.1 * tookMs;
  }

  /** Starts nothing more, and gives the host up once it is idle. */
  yield(): void {
    this.#yielding = true;
  }

  /** Lets other workers in, once nothing about the host needs a single holder. */
  share(): void {
    if (this.learning === 0 && !this.#yielding) this.pacer.share();
  }

  /** With one slot the order is exact, so jobs that were claimed ahead make way for a higher priority. */
  isOutrankedBy(found: Job[]): boolean {
    const next = this.#slots === 1 ? this.#queue.at(-1) : undefined;
    return next !== undefined && found.some(({ host, priority }) => host === this.host && priority > next.priority);
  }

  /** What to tell the store, if anything, and the jobs that go back to it. */
  report({ crowded, halted, horizonMs }: Situation): { report: HostReport; released: Job[] } | undefined {
    const nowMs = performance.now();
    const { pacer } = this;
    if (crowded && nowMs - (this.#firstStartAtMs ?? nowMs) > TURN_MS) this.yield();
    const isSpent = this.#queue.length === 0 && !this.#finishedLately;
    const yields = this.#yielding || halted;
    const leaves = this.#running === 0 && (yields || isSpent || pacer.waitMs > HOLD_MS);
    const jobs = yields ? 0 : Math.max(0, this.#stock(horizonMs) - this.#running - this.#queue.length);
    const isDue = nowMs - this.#reportedAtMs >= REPORT_MS || (jobs > 0 && this.#finishedLately);
    if (!leaves && !isDue && !pacer.hasNews) return undefined;

    this.#reportedAtMs = nowMs;
    this.cookies.reported();
    this.#finishedLately = false;
    const using = leaves ? 0 : Math.max(this.#running, yields ? 0 : this.#slots);
    if (yields) this.#slots = 0;
    const released = leaves || yields ? this.#queue.splice(0) : [];
    return { report: { host: this.host, using, jobs, ...pacer.report(leaves) }, released };
  }

  accept(grant: Grant): void {
    this.#slots = grant.slots;
    if (grant.slots === 0) this.yield();
    this.pacer.accept(grant);
    this.cookies.load(grant.cookies);
    if (grant.jobs.length === 0) return;
    this.#queue = [...grant.jobs.toReversed(), ...this.#queue].sort((a, b) => a.priority - b.priority);
  }

  /** Enough jobs to fill the slots twice over, and to last until the horizon at the rate so far. */
  #stock(horizonMs: number): number {
    const intervalMs = Math.max(this.pacer.gapMs, (this.#visitMs ?? horizonMs) / this.#usableSlots);
    return 2 * this.#usableSlots + Math.min(MAX_QUEUE, Math.floor(horizonMs / intervalMs));
  }
}
