import type { Plan } from '../recipe/plan.ts';
import type { Counts } from '../store/counts.ts';
import type { Session, Store } from '../store/store.ts';
import type { SyncReply } from '../store/sync.ts';
import { Alarm } from './alarm.ts';
import type { Wire } from './crawl-hop.ts';
import { deadAmong, newWorker } from './identity.ts';
import { REPORT_MS } from './lanes/lane.ts';
import { RateMeter } from './rate-meter.ts';
import { type Attempt, type Failure, published, type WorkerReport } from './reports.ts';
import { Shift } from './shift.ts';

export interface WorkerOptions {
  plan: Plan;
  store: Store;
  wire: Wire;
  /** How many records the slowest reader has taken. The worker rests while that is far behind. */
  readUpTo(): number;
  onCommit?(counts: Counts): void;
  onFailure(failure: Failure): void;
  onAttempt?(attempt: Attempt): void;
}

/** Outcomes are committed in groups, at least this far apart while there is other work. */
const COMMIT_MS = 40;
const SOON_MS = 2;
const DEAD_CHECK_MS = 500;
const UNREAD_RECORDS = 500;

/** One loop of claim, fetch, route and commit. It knows only the Store interface. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #alarm = new Alarm();
  readonly #meter = new RateMeter();
  #stopAtMs: number | undefined;
  #fault: { error: unknown } | undefined;
  #leaseEndsAtMs = 0;
  #deadCheckedAtMs = Number.NEGATIVE_INFINITY;
  #syncMs = 0;
  #last: SyncReply | undefined;
  #awaitsReader = false;

  constructor(options: WorkerOptions) {
    this.#options = options;
  }

  /** Works until the crawl is finished or the worker is stopped. If its lease is taken over, it joins again. */
  async run(): Promise<void> {
    for (;;) {
      const worker = newWorker(this.#options.plan.settings.lease);
      const session = await this.#options.store.join(worker);
      const lease = { held: true };
      const shift = this.#newShift(worker.id, lease);
      const kept = await this.#work(session, shift).catch((error) => {
        this.#fault ??= { error };
        return true;
      });
      lease.held = false;
      // After a fault too, since in a process that lives on, the lease would hold the jobs until it runs out.
      if (kept) await session.leave().catch((error) => (this.#fault ??= { error }));
      if (this.#fault) throw this.#fault.error;
      if (kept || this.#stopAtMs !== undefined) return;
    }
  }

  /** Starts nothing more, and gives what is under way `graceMs` to end. The rest goes back to the queue. */
  stop(graceMs: number): void {
    this.#stopAtMs = Math.min(this.#stopAtMs ?? Number.POSITIVE_INFINITY, performance.now() + graceMs);
    this.#alarm.ringWithin(0);
  }

  /** Says whether the lease was kept to the end. */
  async #work(session: Session, shift: Shift): Promise<boolean> {
    for (;;) {
      const isLast = this.#stopAtMs !== undefined && (shift.running === 0 || performance.now() >= this.#stopAtMs);
      const reply = await this.#sync(session, shift);
      if (!reply) return false;
      if (reply.finished || isLast) return true;
      shift.accept(reply);
      const heartbeatMs = Math.min(shift.holdsHosts ? REPORT_MS : 2 * REPORT_MS, this.#options.plan.settings.lease / 4);
      await this.#alarm.sleep(this.#awaitsReader ? COMMIT_MS : Math.min(heartbeatMs, reply.nextInMs ?? heartbeatMs));
    }
  }

  async #sync(session: Session, shift: Shift): Promise<SyncReply | undefined> {
    const { plan, wire, readUpTo, onCommit, onFailure } = this.#options;
    const dead = await this.#findDead();
    const startedAtMs = performance.now();
    this.#alarm.reset();
    this.#awaitsReader = readUpTo() < (this.#last?.counts.records ?? 0) - UNREAD_RECORDS;
    const { pieces, ...call } = shift.nextCall({
      crowded: this.#last?.crowded ?? false,
      halted: this.#isHalted,
      horizonMs: Math.max(3 * COMMIT_MS, 8 * this.#syncMs),
    });
    if (wire.keep && pieces.length > 0) call.notes.push(await wire.keep(shift.worker, pieces));
    // From here on, the likely end of this worker is a second Ctrl-C, which is no job's fault.
    if (this.#stopAtMs !== undefined) call.alone = undefined;
    const ended = call.outcomes.filter(({ kind }) => kind !== 'released' && kind !== 'again');
    const reply = await session.sync({ ...call, dead, report: this.#report(shift, ended.length) });
    if (!reply) return undefined;
    this.#syncMs = 0.7 * this.#syncMs + 0.3 * Math.min(100, performance.now() - startedAtMs);
    this.#leaseEndsAtMs = startedAtMs + plan.settings.lease;
    this.#last = reply;
    for (const outcome of ended) if (outcome.kind === 'failed') onFailure(published(outcome.report));
    onCommit?.(reply.counts);
    return reply;
  }

  get #isHalted(): boolean {
    return this.#stopAtMs !== undefined || this.#awaitsReader;
  }

  #newShift(worker: string, lease: { held: boolean }): Shift {
    const { plan, store, wire, onAttempt } = this.#options;
    return new Shift({
      worker,
      plan,
      store,
      transport: wire.send,
      // A worker that was frozen or cut off may have lost its slots without knowing.
      mayStart: () => lease.held && !this.#isHalted && performance.now() < this.#leaseEndsAtMs,
      wantSync: (when) => {
        // A slow disk gets fewer and larger commits.
        const timeMs = Math.min(REPORT_MS, Math.max(COMMIT_MS, 4 * this.#syncMs));
        this.#alarm.ringWithin(when === 'now' ? 0 : when === 'soon' ? SOON_MS : timeMs);
      },
      onAttempt: onAttempt && ((attempt) => lease.held && onAttempt({ worker, ...attempt })),
      onFault: (error) => {
        if (!lease.held) return;
        this.#fault ??= { error };
        this.stop(0);
      },
    });
  }

  async #findDead(): Promise<string[]> {
    if (performance.now() - this.#deadCheckedAtMs < DEAD_CHECK_MS) return [];
    this.#deadCheckedAtMs = performance.now();
    return deadAmong((await this.#options.store.snapshot()).workers);
  }

  #report({ running }: Shift, ended: number): string {
    const { concurrency, hostConcurrency, delay: delayMs } = this.#options.plan.settings;
    const rate = this.#meter.add(ended);
    const report: WorkerReport = {
      rate,
      running,
      concurrency,
      hostConcurrency,
      delayMs,
      awaitsReader: this.#awaitsReader,
    };
    return JSON.stringify(report);
  }
}
