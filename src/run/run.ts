import { EventEmitter } from 'node:events';
import type { Dashboard } from '../dashboard/server.ts';
import type { Attempt, Failure } from '../engine/reports.ts';
import type { Layer } from '../options/parse.ts';
import { type Output, openOutput } from '../output/output.ts';
import { makePlan, rendersAtStart, type Target } from '../recipe/make-plan.ts';
import type { Plan } from '../recipe/plan.ts';
import { type Totals, totalsOf } from '../report/totals.ts';
import type { Store } from '../store/store.ts';
import { Crew, checkThreads } from './crew.ts';
import { type OpenCrawl, openCrawl } from './open-crawl.ts';
import { Readers } from './readers.ts';
import { type Problem, type Summary, summarise } from './summary.ts';

/** What a running crawl tells its listeners. */
export interface CrawlEvents {
  /** After each commit, with the totals of all workers. */
  progress: [totals: Totals];
  /** A request of this process has failed for good. */
  failure: [failure: Failure];
  /** A hop of this process has come back. */
  attempt: [attempt: Attempt];
  /** Something that a person should know, such as that the crawl was resumed or that Redis is away. */
  notice: [message: string];
}

export interface RunResult {
  summary: Summary;
  problem?: Problem;
  /** The program that read the output has closed the pipe. */
  readerLeft: boolean;
}

/** How long requests under way may take to end, after a stop and at `maxTime`. */
const GRACE_MS = { stopped: 5000, 'max-time': 500 };

/** One run of a crawl in this process: from the plan through the state and the workers to the output. */
export class Run extends EventEmitter<CrawlEvents> {
  readonly readers: Readers = new Readers();
  readonly plan: Promise<Plan>;
  /** Settles once the state is open and seeded. */
  readonly opened: Promise<OpenCrawl>;
  readonly result: Promise<RunResult>;
  readonly #source: { targets: Target[]; options: Layer };
  readonly #startedAtMs = performance.now();
  readonly #stopping = new AbortController();
  #cut: keyof typeof GRACE_MS | undefined;
  #crew: Crew | undefined;
  #output: Output | undefined;
  #deadline: NodeJS.Timeout | undefined;

  /** The records go to `defaultOutput` unless the options or the recipe name another. */
  constructor(targets: Target[], options: Layer, defaultOutput: string | false) {
    super();
    this.#source = { targets, options };
    this.plan = makePlan(targets, options);
    this.opened = this.plan.then((plan) => this.#open(plan, defaultOutput));
    this.result = this.#run();
  }

  stop(why: keyof typeof GRACE_MS = 'stopped'): void {
    this.#cut ??= why;
    this.#stopping.abort();
    this.#crew?.stop(GRACE_MS[why]);
  }

  async #open(plan: Plan, defaultOutput: string | false): Promise<OpenCrawl> {
    const { output = defaultOutput, format, maxTime } = plan.settings;
    checkThreads(plan);
    if (rendersAtStart(plan)) (await import('../render/installation.ts')).findInstallation(plan.settings.browser);
    if (maxTime) this.#deadline = setTimeout(() => this.stop('max-time'), maxTime);
    if (output) this.#output = await openOutput(output, format);
    return openCrawl(plan, {
      signal: this.#stopping.signal,
      notice: (message) => this.emit('notice', message),
      onWait: (reason) => this.emit('notice', reason ? `Waiting for Redis: ${reason}` : 'Redis is back.'),
    });
  }

  async #run(): Promise<RunResult> {
    let crawl: OpenCrawl | undefined;
    let dashboard: Dashboard | undefined;
    try {
      crawl = await this.opened;
      const plan = await this.plan;
      if (plan.settings.dashboard !== undefined) {
        const { serveDashboard } = await import('../dashboard/server.ts');
        dashboard = await serveDashboard(crawl.store, plan.settings.dashboard);
        this.emit('notice', `The dashboard is at ${dashboard.url}`);
      }
      return await this.#crawl(plan, crawl);
    } finally {
      await dashboard?.close();
      clearTimeout(this.#deadline);
      this.readers.end('cut');
      await this.#closeOutput(false);
      await crawl?.store.close();
    }
  }

  async #crawl(plan: Plan, crawl: OpenCrawl): Promise<RunResult> {
    const { store, before } = crawl;
    const working = this.#work(plan, crawl).then(() => {
      const elapsedMs = performance.now() - this.#startedAtMs;
      return summarise(plan, store, { before, elapsedMs, cut: this.#cut });
    });
    working.then(
      ({ summary }) => this.readers.end(summary.ending === 'stopped' ? 'cut' : 'ended'),
      () => this.readers.end('cut'),
    );
    const writing = this.#write(store);
    await Promise.allSettled([working, writing]);
    const [{ summary, problem }, written] = await Promise.all([working, writing]);
    const isOver = written && summary.ending !== 'stopped';
    await this.#closeOutput(isOver && !problem);
    const { warc } = plan.settings;
    if (warc && isOver && !problem) await (await import('../keep/warc-file.ts')).assembleWarc(store, warc);
    if (isOver && summary.ending !== 'max-time') await store.update({ delivered: true });
    return { summary, problem, readerLeft: !written };
  }

  async #work(plan: Plan, { store, address, before }: OpenCrawl): Promise<void> {
    if (before.finished || this.#cut) return;
    const isHeard = plan.settings.verbose || this.listenerCount('attempt') > 0;
    this.#crew = new Crew({
      ...this.#source,
      plan,
      store,
      address,
      readUpTo: () => this.readers.readUpTo,
      onAttempt: isHeard ? (attempt) => this.emit('attempt', attempt) : undefined,
      onFailure: (failure) => this.emit('failure', failure),
      onCommit: (counts) => {
        this.readers.committed(counts.records ?? 0);
        this.emit('progress', totalsOf(counts));
      },
    });
    await this.#crew.done;
  }

  /** Says whether the output got everything. If it did not, the crawl is stopped. */
  async #write(store: Store): Promise<boolean> {
    if (!this.#output) return true;
    const reader = this.readers.join();
    let written = false;
    try {
      written = await this.#output.write(reader.view(store));
      return written;
    } finally {
      reader.leave();
      if (!written) this.stop();
    }
  }

  async #closeOutput(whole: boolean): Promise<void> {
    const output = this.#output;
    this.#output = undefined;
    await output?.close(whole);
  }
}
