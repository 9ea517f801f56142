import { CRASHES_TO_RUN_ALONE, type Job } from '../../store/sync.ts';
import type { Lane } from './lane.ts';

export interface DispatcherOptions {
  concurrency: number;
  /** Runs a job to its end, and never rejects. */
  run(lane: Lane, job: Job): Promise<void>;
  mayStart(): boolean;
  /** Called when the store may have what an idle slot needs. */
  onIdle(): void;
}

/** Slots that are freed in one turn of the event loop are refilled in groups: requests sent together cost the kernel less. */
const START_BATCH = 8;
/** How far down the line a freed slot looks for a host, so that its cost does not grow with their number. */
const MOST_COMPARED = 64;

/** Shares a worker's concurrency among its lanes, and starts their jobs when the pace allows. */
export class Dispatcher {
  readonly #options: DispatcherOptions;
  /** Lanes that could start a job but for the concurrency, longest waiting first. */
  readonly #waiting = new Set<Lane>();
  readonly #timed = new WeakSet<Lane>();
  /** The lanes whose jobs have just ended. */
  readonly #freed: Lane[] = [];
  #running = 0;
  /** A job under suspicion of killing workers. It runs once all others have ended and the store knows of it. */
  #suspect: { lane: Lane; job: Job; stage: 'waiting' | 'announced' | 'running' } | undefined;

  constructor(options: DispatcherOptions) {
    this.#options = options;
  }

  get running(): number {
    return this.#running;
  }

  /** Starts what `lane` can start, or puts it in line. */
  offer(lane: Lane): void {
    while (this.#isReady(lane)) {
      if (!this.#hasRoom) {
        this.#waiting.add(lane);
        return;
      }
      this.#start(lane);
    }
  }

  /** The id of the job that runs alone from the next reply on. */
  announce(): string | undefined {
    const suspect = this.#suspect;
    if (suspect?.stage === 'waiting' && this.#running === 0) suspect.stage = 'announced';
    return suspect?.stage === 'waiting' ? undefined : suspect?.job.id;
  }

  /** To be called after each reply. */
  resume(): void {
    const suspect = this.#suspect;
    if (suspect?.stage === 'announced') {
      suspect.stage = 'running';
      void this.#run(suspect.lane, suspect.job);
    }
    this.#fill();
  }

  /** Gives free room to the lanes in line, one job at a time. */
  #fill(): void {
    for (const lane of this.#waiting) {
      if (!this.#hasRoom) return;
      this.#serve(lane);
    }
  }

  /** Starts one job of `lane`, and sends the lane to the back of the line if it could start another. */
  #serve(lane: Lane): void {
    this.#waiting.delete(lane);
    if (this.#isReady(lane) && this.#hasRoom) this.#start(lane);
    if (this.#isReady(lane)) this.#waiting.add(lane);
  }

  get #hasRoom(): boolean {
    return this.#running < this.#options.concurrency && !this.#suspect && this.#options.mayStart();
  }

  /** Whether `lane` may start a job now. If only its pace is in the way, it is offered again in time. */
  #isReady(lane: Lane): boolean {
    if (!lane.hasWork) return false;
    const { waitMs } = lane.pacer;
    if (waitMs > 0 && !this.#timed.has(lane)) {
      this.#timed.add(lane);
      setTimeout(() => {
        this.#timed.delete(lane);
        this.offer(lane);
      }, Math.ceil(waitMs)).unref();
    }
    return waitMs === 0;
  }

  #start(lane: Lane): void {
    const job = lane.take();
    if (!job) return;
    if (job.crashes < CRASHES_TO_RUN_ALONE) {
      void this.#run(lane, job);
      return;
    }
    this.#suspect = { lane, job, stage: 'waiting' };
    this.#options.onIdle();
  }

  async #run(lane: Lane, job: Job): Promise<void> {
    const startedAtMs = performance.now();
    this.#running++;
    await this.#options.run(lane, job);
    this.#running--;
    lane.finish(performance.now() - startedAtMs);
    if (this.#suspect?.job === job) this.#suspect = undefined;
    const freed = this.#freed.push(lane);
    if (freed >= START_BATCH) this.#refill();
    else if (freed === 1) setImmediate(() => this.#refill());
  }

  #refill(): void {
    const freed = this.#freed.splice(0);
    for (const lane of freed) this.#serve(this.#heirTo(lane));
    this.#fill();
    const hasDryLane = freed.some((lane) => lane.queued === 0 || this.#running === 0);
    if (hasDryLane && this.#running < this.#options.concurrency) this.#options.onIdle();
  }

  /**
   * Who gets the slot that `lane` has freed. Every host gets one before any gets two, and beyond that, the one that has had
   * less time. Simply taking turns would let slow hosts gather all the slots.
   */
  #heirTo(lane: Lane): Lane {
    let heir = lane;
    let compared = 0;
    for (const other of this.#waiting) {
      if (other.running === 0) return other;
      if (heir.running > 0 && other.servedMs < heir.servedMs) heir = other;
      if (++compared === MOST_COMPARED) break;
    }
    return heir;
  }
}
