import { availableParallelism } from 'node:os';
import type { WorkerOptions } from '../engine/worker.ts';
import { CrawlError } from '../errors.ts';
import { crawlOptions } from '../options/crawl-options.ts';
import { type Layer, optionNamed } from '../options/parse.ts';
import { requestOptions } from '../options/request-options.ts';
import type { Target } from '../recipe/make-plan.ts';
import type { Plan } from '../recipe/plan.ts';
import type { Counts } from '../store/counts.ts';
import type { StoreAddress } from '../store/open-store.ts';
import { type Running, startWorker } from './start-worker.ts';
import type { ThreadData } from './thread-messages.ts';

export interface CrewOptions extends Omit<WorkerOptions, 'wire'> {
  /** What the plan was made from. */
  targets: Target[];
  options: Layer;
  address: StoreAddress;
}

const MOST_AUTOMATIC_THREADS = 4;
const LOAD_WINDOW_MS = 150;
const BUSY_SHARE = 0.85;
/** A thread needs some tenths of a second to start and warm up, so it pays only if more work than that is waiting. */
const BACKLOG_MS = 500;
/** With less page than this for each record, the time goes into the output, which only the first thread writes. */
const PAGE_BYTES_A_RECORD = 2048;

/** Throws `INVALID_OPTIONS` if threads are asked for that cannot get at the routes. */
export function checkThreads({ settings, code, name }: Plan): void {
  if ((settings.threads ?? 1) === 1 || !code || name !== undefined) return;
  throw new CrawlError(
    'INVALID_OPTIONS',
    "threads: a function cannot be sent to a thread. Give the recipe as a file's path.",
  );
}

/** Only reading DOMs gains from threads. Code's variables would be split, and a lowered concurrency multiplied. */
function mayGrow({ settings, code, plain }: Plan): boolean {
  const { threads, markdown, follow, render, concurrency } = settings;
  const readsDoms = !plain || markdown || follow !== undefined;
  return (
    threads === undefined && !code && readsDoms && render === 'never' && concurrency >= crawlOptions.concurrency.default
  );
}

/** A thread needs only the routes, and a `URL` object cannot be sent to it. */
function forThread(target: Target): Target {
  if (typeof target === 'string') return target;
  if (target instanceof URL || 'url' in target) return String('url' in target ? target.url : target);
  return { routes: target.routes, start: target.start && [target.start].flat().map(forThread) } as Target;
}

/** The workers of this process: one on this thread, and more on threads if they are asked for or would be faster. */
export class Crew implements Running {
  readonly done: Promise<void>;
  readonly #options: CrewOptions;
  readonly #workers: Promise<Running>[] = [];
  readonly #readUpTo = new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT));
  #mostWorkers: number;
  #window = { load: performance.eventLoopUtilization(), done: Number.NaN };
  #fault: { error: unknown } | undefined;

  constructor(options: CrewOptions) {
    this.#options = options;
    const { plan, onCommit } = options;
    this.#mostWorkers = mayGrow(plan) ? Math.min(availableParallelism(), MOST_AUTOMATIC_THREADS) : 1;
    const first = startWorker({
      ...options,
      onCommit: (counts) => {
        onCommit?.(counts);
        this.#readUpTo[0] = options.readUpTo();
        if (this.#workers.length < this.#mostWorkers && this.#isOverloaded(counts)) this.#add(this.#startThread());
      },
    });
    this.#add(Promise.resolve(first));
    while (this.#workers.length < (plan.settings.threads ?? 1)) this.#add(this.#startThread());
    this.done = this.#finish();
  }

  stop(graceMs: number): void {
    this.#mostWorkers = 0;
    for (const worker of this.#workers) void worker.then(({ stop }) => stop(graceMs));
  }

  #add(starting: Promise<Running>): void {
    const watched = starting.then(({ done, stop }) => ({ stop, done: done.catch((error) => this.#fail(error)) }));
    this.#workers.push(watched.catch((error) => ({ done: Promise.resolve(this.#fail(error)), stop() {} })));
  }

  #fail(error: unknown): void {
    this.#fault ??= { error };
    this.stop(0);
  }

  async #finish(): Promise<void> {
    // Unless the others have been stopped already, the crawl is finished, and they need not find that out for themselves.
    await (await this.#workers[0])?.done;
    if (this.#mostWorkers > 0) this.stop(0);
    for (const worker of this.#workers) await (await worker).done;
    if (this.#fault) throw this.#fault.error;
  }

  #isOverloaded({ done = 0, queued = 0, held = 0, bytes = 0, records = 0 }: Counts): boolean {
    const { idle, active, utilization } = performance.eventLoopUtilization(this.#window.load);
    if (idle + active < LOAD_WINDOW_MS) return false;
    const backlogMs = ((queued + held) * (idle + active)) / (done - this.#window.done);
    this.#window = { load: performance.eventLoopUtilization(), done };
    return utilization > BUSY_SHARE && backlogMs > BACKLOG_MS && bytes > records * PAGE_BYTES_A_RECORD;
  }

  async #startThread(): Promise<Running> {
    const { plan, targets, options, address, onAttempt, onFailure } = this.#options;
    // The thread gets these in the settings. Reading their files again could find a pipe empty.
    const values = Object.entries(options.values).filter(([key]) => !optionNamed(requestOptions, key));
    const data: ThreadData = {
      targets: targets.map(forThread),
      options: { values: Object.fromEntries(values), source: options.source },
      settings: plan.settings,
      address,
      readUpTo: this.#readUpTo,
      tellsAttempts: onAttempt !== undefined,
    };
    return (await import('./start-thread.ts')).startThread(data, { onAttempt, onFailure });
  }
}
