import { CrawlError } from '../../errors.ts';
import { type Course, isRevisit } from '../../fetch/course.ts';
import type { Reply } from '../../fetch/hop.ts';
import { begin, nextStep } from '../../fetch/next-step.ts';
import { toPage } from '../../fetch/to-page.ts';
import type { CrawlSettings } from '../../options/crawl-options.ts';
import { probeFor } from '../../policy/outage.ts';
import { allows } from '../../policy/robots.ts';
import type { SitemapReader } from '../../policy/sitemap.ts';
import { trapIn } from '../../policy/traps.ts';
import type { RequestOverrides } from '../../recipe/recipe.ts';
import type { Job, Note, Outcome, StoredCookie } from '../../store/sync.ts';
import type { CrawlHop, Piece } from '../crawl-hop.ts';
import { hostOf, toTask } from '../job.ts';
import type { Lane } from '../lanes/lane.ts';
import { isAway, isSitemap, type Task } from '../task.ts';
import { type HarvestTools, harvestPage, harvestSitemap } from './harvest.ts';
import { faultFor, type Origin, type Origins } from './origins.ts';
import { again, done, failed, skipped } from './outcomes.ts';
import { refunded } from './refund.ts';
import type { SendHop } from './send-hop.ts';
import { discovered, mayBeSitemap, SITEMAP_TYPES } from './sitemaps.ts';

export interface VisitTools extends HarvestTools {
  origins: Origins;
  sendHop: SendHop;
  settingsFor(options?: RequestOverrides): CrawlSettings;
}

const MAX_CRASHES = 5;
/** How long a job keeps its slot while it waits for the pace. A redirect waits longer: its target may expire. */
const FIRST_HOP_PATIENCE_MS = 250;
const REDIRECT_PATIENCE_MS = 30_000;
const MAX_SITEMAP_NESTING = 5;

/** Takes one claimed job as far as it can go on its host: the checks, the hops, and then its route. */
export class Visit {
  /** Committed with the outcome. */
  readonly cookies: StoredCookie[] = [];
  readonly notes: Note[] = [];
  readonly pieces: Piece[] = [];
  readonly #job: Job;
  readonly #lane: Lane;
  readonly #tools: VisitTools;
  readonly #task: Task;
  #settings: CrawlSettings;
  #course: Course;
  #hops = 0;
  /** On the wire, so that `timeout` covers an attempt's redirects too. */
  #spentMs = 0;
  #sitemap: SitemapReader | undefined;

  constructor(job: Job, lane: Lane, tools: VisitTools) {
    this.#job = job;
    this.#lane = lane;
    this.#tools = tools;
    this.#task = toTask(job);
    this.#settings = tools.settingsFor();
    this.#course = this.#task.course ?? begin(this.#task.ask);
  }

  /** Rejects only for a fault that must end the worker. */
  async run(): Promise<Outcome> {
    const unfit = this.#unfitness();
    if (unfit) return this.#fail(unfit);
    try {
      this.#settings = this.#tools.settingsFor(this.#task.options);
      for (;;) {
        const outcome = await this.#hop();
        if (outcome) return outcome;
      }
    } catch (error) {
      // A request's own options may name a file that is missing or no good. A missing browser would fail many more.
      const { options } = this.#task;
      const isOwnFault = error instanceof CrawlError && error.code === 'INVALID_OPTIONS' && options && !options.render;
      if (isOwnFault) return this.#fail(error);
      throw error;
    }
  }

  #unfitness(): CrawlError | undefined {
    const { invalid, ask, nesting = 0 } = this.#task;
    if (invalid) return new CrawlError('INVALID_URL', invalid);
    if (this.#job.crashes >= MAX_CRASHES) {
      const message = `${MAX_CRASHES} workers died or hung while they handled ${ask.url}. Look at what its route does with it, or raise --lease if it only takes long.`;
      return new CrawlError('ROUTE', message);
    }
    if (nesting > MAX_SITEMAP_NESTING) {
      return new CrawlError('TOO_LARGE', `The sitemap ${ask.url} lies more than ${MAX_SITEMAP_NESTING} indexes deep.`);
    }
  }

  /** Gives no outcome after a redirect that stays on this host. */
  async #hop(): Promise<Outcome | undefined> {
    const [job, task, lane] = [this.#job, this.#task, this.#lane];
    const url = new URL(this.#course.next.url);
    const trap = (task.role === 'link' || task.role === 'external') && trapIn(url);
    if (trap) return skipped(job, task, trap);

    const learning = this.#tools.origins.get(url, lane);
    const origin = learning instanceof Promise ? await learning : learning;
    if (!origin) return this.#putBack();
    if (origin.fault) {
      task.course = { ...this.#course, attempts: this.#course.attempts - 1 + origin.fault.tries };
      return this.#fail(faultFor(url.href, origin.fault.error));
    }
    const { robots } = origin;
    if (task.role === 'discovery') {
      return done(job, { page: false, found: discovered(url.origin, robots?.sitemaps ?? [], task) });
    }
    if (robots && !allows(robots, url.pathname + url.search)) return skipped(job, task, 'robots');
    const crawlDelayMs = robots?.crawlDelayMs ?? 0;
    if (crawlDelayMs > (lane.pacer.pace.crawlDelayMs ?? 0)) lane.pacer.update({ crawlDelayMs });
    lane.share();

    const starting = lane.pacer.start(this.#hops === 0 ? FIRST_HOP_PATIENCE_MS : REDIRECT_PATIENCE_MS);
    if (starting !== true && !(await starting)) return this.#putBack();
    const probe = probeFor(lane.pacer.pace, url.origin);
    const hop = this.#toHop(origin);
    if (probe) Object.assign(hop, { url: probe, method: 'HEAD', body: undefined, purpose: 'probe', attempt: 1 });
    else if (isSitemap(task) || mayBeSitemap(task, this.#tools.plan)) await this.#expectSitemap(hop);
    const { result, givenUp } = await this.#tools.sendHop(lane, hop);
    if (givenUp) this.#giveUp(url, origin, result, hop.url);
    if (probe) return this.#putBack();
    this.#hops++;
    if (!(result instanceof CrawlError)) this.#spentMs += result.timings.totalMs;
    return this.#after(result);
  }

  #toHop({ named, trusted }: Origin): CrawlHop {
    const { url, method, body, headers } = this.#course.next;
    const settings = this.#settings;
    const types = isAway(this.#task) && !this.#tools.plan.plain ? [] : settings.types;
    const cookies = this.#lane.cookies.open(this.cookies);
    const [{ referrer }, { attempts: attempt }, { standingOf }] = [this.#task, this.#course, this.#tools.territory];
    return {
      url,
      method,
      body,
      headers,
      settings,
      referrer,
      named,
      trusted,
      cookies,
      types,
      purpose: isAway(this.#task) ? 'check' : 'page',
      attach: (...pieces) => void this.pieces.push(...pieces),
      attempt,
      isRepeat: attempt > 1 || isRevisit(this.#course),
      spentMs: this.#spentMs,
      standingOf,
    };
  }

  async #expectSitemap(hop: CrawlHop): Promise<void> {
    const { SitemapReader } = await import('../../policy/sitemap.ts');
    const isCertain = isSitemap(this.#task);
    if (isCertain) hop.purpose = 'sitemap';
    hop.types = isCertain ? undefined : [...(hop.types ?? []), ...SITEMAP_TYPES];
    hop.sink = ({ contentType }) => {
      this.#sitemap = isCertain || SITEMAP_TYPES.includes(contentType) ? new SitemapReader(hop.url) : undefined;
      return this.#sitemap;
    };
  }

  #giveUp(url: URL, origin: Origin, result: Reply | CrawlError, tried: string): void {
    const { status } = result;
    const answered = () => new CrawlError('HTTP_STATUS', `${tried} answered ${status}.`, { url: tried, status });
    this.#tools.origins.giveUp(url, origin, result instanceof CrawlError ? result : answered());
  }

  #after(result: Reply | CrawlError): Outcome | Promise<Outcome | undefined> {
    const [job, task] = [this.#job, this.#task];
    const step = nextStep(
      task.ask,
      refunded(task, this.#course, result, this.#lane.pacer.pace, this.#settings),
      result,
      this.#settings,
    );
    if (step.kind === 'redirect') return this.#redirect(step.course);
    if (step.kind === 'retry') return again(job, { ...task, course: step.course }, step.delayMs);
    if (step.kind === 'fail') return this.#fail(step.error);

    const reply = result as Reply;
    const page = toPage(reply, this.#course, this.#settings);
    const dropCookies = (): void => this.#lane.cookies.drop(this.cookies.splice(0));
    const arrival = { job, task, page, settings: this.#settings, notes: this.notes, dropCookies };
    const sitemap = this.#sitemap;
    if (sitemap?.recognised) return harvestSitemap(arrival, sitemap, this.#tools);
    if (isSitemap(task)) return this.#fail(new CrawlError('WRONG_TYPE', `${page.url} is not a sitemap.`, page));
    if (sitemap) return again(job, { ...task, course: undefined, notSitemap: true }, 0);
    if (reply.unwanted && !this.#tools.plan.plain && !isAway(task)) return skipped(job, task, 'type');
    return harvestPage(arrival, this.#tools);
  }

  async #redirect(course: Course): Promise<Outcome | undefined> {
    const task = this.#task;
    this.#course = course;
    task.course = course;
    if (task.role === 'link' || task.role === 'external') {
      const [placing] = await this.#tools.territory.place([new URL(course.next.url)]);
      if (placing === 'excluded') return skipped(this.#job, task, 'excluded');
      task.away = placing === 'outside';
      if (task.away && !this.#settings.checkExternal) return skipped(this.#job, task, 'scope');
    }
    // Another host has its own slots and pace, so the request queues there.
    return hostOf(course.next.url) === this.#lane.host ? undefined : this.#putBack();
  }

  #putBack(): Outcome {
    return this.#hops === 0 ? { kind: 'released', job: this.#job } : again(this.#job, this.#task, 0);
  }

  #fail(error: CrawlError): Outcome {
    if (this.#task.role === 'guess' && (error.status ?? 500) < 500) return done(this.#job, { page: false });
    return failed(this.#job, this.#task, error, this.#tools.plan.plain);
  }
}
