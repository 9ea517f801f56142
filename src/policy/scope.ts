import { siteOf } from '../fetch/site.ts';
import { lazy } from '../load.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';

const tldts = lazy<typeof import('tldts')>('tldts');

type Scope = CrawlSettings['scope'];

/** A URL deeper than this is not compared folder by folder. */
const MAX_FOLDERS = 32;

function domainOf(url: URL): string {
  // An address, or a name such as localhost, has no domain, and its port is all that tells its sites apart.
  return tldts().getDomain(url.hostname, { allowPrivateDomains: true }) ?? siteOf(url);
}

/** A last segment with no dot is taken for a folder: `/docs` means `/docs/`, and `/docs/a.html` does too. */
function folderOf({ pathname }: URL): string {
  return pathname.replace(/\/[^/]*\.[^/]*$|\/?$/, '/');
}

/** The area that a start URL brings into scope. A crawl's scope is a set of these. */
export function areaOf(url: URL, scope: Exclude<Scope, 'any'>): string {
  if (scope === 'domain') return domainOf(url);
  return scope === 'host' ? siteOf(url) : siteOf(url) + folderOf(url);
}

/** The areas that `url` lies in. */
export function areasAround(url: URL, scope: Exclude<Scope, 'any'>): string[] {
  if (scope !== 'path') return [areaOf(url, scope)];
  const segments = url.pathname.replace(/\/$/, '').split('/', MAX_FOLDERS);
  return segments.map((_, index) => `${siteOf(url)}${segments.slice(0, index + 1).join('/')}/`);
}
