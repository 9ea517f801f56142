import { askedUrl, isHttp } from '../../fetch/ask.ts';
import type { Plan } from '../../recipe/plan.ts';
import type { Job } from '../../store/sync.ts';
import { toJob } from '../job.ts';
import { idOf, keyAs, type Task } from '../task.ts';

const SITEMAP_NAME = /\/[^/?]*sitemap[^/?]*\.(xml|txt)(\.gz)?(\?|$)/i;

/** The types that a start URL has if it is a sitemap. */
export const SITEMAP_TYPES: readonly string[] = [
  'application/xml',
  'text/xml',
  'text/plain',
  'application/gzip',
  'application/x-gzip',
  'application/octet-stream',
];

/** A start URL is read as a sitemap if its name says so, unless a route in code may want it, or if the user asked. */
export function mayBeSitemap({ role, ask, notSitemap }: Task, { settings, code }: Plan): boolean {
  if (role !== 'start' || notSitemap || ask.method !== 'GET') return false;
  return settings.sitemaps || (!code && SITEMAP_NAME.test(ask.url));
}

/** The job that reads a sitemap, or looks for an origin's. Its pages get the route, data and depth of `from`. */
export function sitemapJob(
  role: 'discovery' | 'sitemap' | 'guess',
  url: string,
  from: Pick<Task, 'route' | 'data' | 'depth' | 'referrer' | 'nesting'>,
): Job {
  const { route, data, depth, referrer, nesting } = from;
  const task: Task = { ask: { url, method: 'GET' }, role, priority: 0, route, data, depth, referrer, nesting };
  return toJob(idOf(keyAs(role === 'guess' ? 'sitemap' : role, url)), task);
}

/** The jobs for the sitemaps that `source` lists. */
export function listedSitemaps(hrefs: string[], source: string, from: Task): Job[] {
  return hrefs.flatMap((href) => {
    const url = URL.parse(href, source);
    return url && isHttp(url) ? sitemapJob('sitemap', askedUrl(url), { ...from, referrer: source }) : [];
  });
}

/** The jobs for an origin's sitemaps: those that its robots.txt lists, or else the usual place. */
export function discovered(origin: string, hrefs: string[], from: Task): Job[] {
  const listed = listedSitemaps(hrefs, `${origin}/robots.txt`, from);
  return listed.length > 0 ? listed : [sitemapJob('guess', `${origin}/sitemap.xml`, from)];
}
