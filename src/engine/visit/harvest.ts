import { CrawlError } from '../../errors.ts';
import { backoffMs, begin } from '../../fetch/next-step.ts';
import type { RequestSettings } from '../../options/request-options.ts';
import type { Page } from '../../page/page.ts';
import type { SitemapReader } from '../../policy/sitemap.ts';
import { invokeRoute } from '../../recipe/invoke.ts';
import type { Plan, RouteResult } from '../../recipe/plan.ts';
import type { Done, Job, Note, Outcome } from '../../store/sync.ts';
import { idOf, isAway, keyAs, type Task } from '../task.ts';
import type { Territory } from '../territory.ts';
import type { Finder } from './finder.ts';
import { again, done, failed, skipReport } from './outcomes.ts';
import { listedSitemaps, sitemapJob } from './sitemaps.ts';

export interface HarvestTools {
  plan: Plan;
  finder: Finder;
  territory: Territory;
}

/** A job whose last hop has brought a page. */
export interface Arrival {
  job: Job;
  task: Task;
  page: Page;
  settings: RequestSettings;
  /** Takes back the cookies that its responses have set. */
  dropCookies(): void;
  /** What is to be committed with its outcome. */
  notes: Note[];
}

/** Counts a start URL that gave a page, and brings the site that it was redirected to into scope. */
async function welcome({ page, notes }: Arrival, territory: Territory, tally: Done['tally']): Promise<void> {
  tally.started = 1;
  const note = page.redirects.length > 0 && (await territory.join(new URL(page.url)));
  if (!note) return;
  notes.push(note);
  tally.joined = 1;
}

/** A redirected GET stands for the URL that it ended on. A POST, or a request with its own key, stands for itself. */
function endOf({ job, task, page }: Arrival): Done['ended'] {
  if (page.redirects.length === 0 || task.keyed || task.ask.method !== 'GET') return undefined;
  const id = idOf(isAway(task) ? keyAs('external', page.url) : page.url);
  if (id === job.id) return undefined;
  return { id, duplicate: task.role === 'start' ? undefined : skipReport(task, 'duplicate') };
}

function askedAgain({ job, task, page, settings }: Arrival, reason: string, plain: boolean): Outcome {
  const { attempts, retries, emptyRetries } = task.course ?? begin(task.ask);
  if (retries < settings.retries) {
    const course = { ...begin(task.ask), attempts: attempts + 1, retries: retries + 1, emptyRetries };
    return again(job, { ...task, course }, backoffMs(retries, settings));
  }
  const message = `The route '${task.route}' asked for ${page.url} again, and no retry is left: ${reason}`;
  return failed(job, task, new CrawlError('ROUTE', message, { url: page.url, status: page.status }), plain);
}

/** Runs a page's route, and makes the job's outcome from what it did. */
export async function harvestPage(arrival: Arrival, { plan, finder, territory }: HarvestTools): Promise<Outcome> {
  const { job, task, page } = arrival;
  const { ask, route, data = {}, referrer = null } = task;
  const ended = endOf(arrival);
  const away = isAway(task);
  if (away && !plan.plain) return done(job, { ended });

  let result: RouteResult;
  try {
    const invoked = invokeRoute(plan, page, {
      url: ask.url,
      method: ask.method,
      route,
      data,
      depth: task.depth,
      referrer,
    });
    result = invoked instanceof Promise ? await invoked : invoked;
  } catch (error) {
    if (!(error instanceof CrawlError)) throw error;
    arrival.dropCookies();
    return failed(job, task, error, plan.plain);
  }
  if (result.retry !== undefined) return askedAgain(arrival, result.retry, plan.plain);

  const { records, followed, enqueued, tally } = result;
  tally.bytes = page.bytes;
  if (task.role === 'start') await welcome(arrival, territory, tally);
  const { maxDepth, sitemaps } = plan.settings;
  const depth = task.depth + 1;
  const memory = ended?.duplicate === undefined ? 'use' : 'read';
  const leads = { page, followed, enqueued, depth, memory } as const;
  const finding = away || depth > (maxDepth ?? depth) ? [] : finder.find(leads);
  const found = finding instanceof Promise ? await finding : finding;
  if (sitemaps && task.role === 'start') {
    found.push(sitemapJob('discovery', `${new URL(page.url).origin}/`, { ...task, depth }));
  }
  return { kind: 'done', job, page: true, records, found, level: maxDepth === undefined ? 0 : depth, tally, ended };
}

/** Makes the outcome of a job whose body was a sitemap. The pages that it lists have the sitemap's own depth. */
export async function harvestSitemap(
  arrival: Arrival,
  { pages, sitemaps }: SitemapReader,
  { finder, territory }: HarvestTools,
): Promise<Outcome> {
  const { job, task, page } = arrival;
  const { route, data, depth } = task;
  const tally = { bytes: page.bytes };
  if (task.role === 'start') await welcome(arrival, territory, tally);
  const found = await finder.find({
    page,
    followed: [{ hrefs: pages, route, priority: 0, data }],
    enqueued: [],
    depth,
    memory: 'ignore',
  });
  const ended = { id: idOf(keyAs('sitemap', page.url)) };
  return done(job, {
    page: false,
    found: found.concat(listedSitemaps(sitemaps, page.url, { ...task, nesting: (task.nesting ?? 0) + 1 })),
    tally,
    ended,
  });
}
