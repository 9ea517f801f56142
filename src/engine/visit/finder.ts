import { askedUrl } from '../../fetch/ask.ts';
import type { CrawlSettings } from '../../options/crawl-options.ts';
import { baseOf, resolveLink } from '../../page/links.ts';
import type { Page } from '../../page/page.ts';
import { copyOf } from '../../page/text.ts';
import type { Followed, PlannedRequest } from '../../recipe/plan.ts';
import type { Job } from '../../store/sync.ts';
import { FoundJob } from '../job.ts';
import { idOf, keyAs, keyOf, type Role, type Task } from '../task.ts';
import { Recent } from './recent.ts';
import { SentIds } from './sent-ids.ts';
import type { Placing, Territory } from './territory.ts';

/** Where a page leads. */
export interface Leads {
  page: Page;
  followed: Followed[];
  enqueued: PlannedRequest[];
  depth: number;
  /** The store may drop this page's outcome as a duplicate, so what it leads to must not count as sent. */
  tentative: boolean;
}

interface Candidate {
  url: URL;
  from: Followed;
  href: string;
  /** The part of the base that `href` depends on, if that is less than all of it. */
  context: string | undefined;
}

const CACHE_CHARS = 12_000_000;

export function idFor({ key, ask }: PlannedRequest): string {
  return idOf(key ?? keyOf(ask));
}

export function taskFor(
  { ask, route, priority, data, options, key }: PlannedRequest,
  { role, depth, referrer, invalid }: Pick<Task, 'role' | 'depth' | 'referrer' | 'invalid'>,
): Task {
  const keyed = key === undefined ? undefined : true;
  return { ask, route, priority, data, options, keyed, role, depth, referrer, invalid };
}

/** Turns what a route followed and enqueued into jobs, leaving out most of those that the store has seen. */
export class Finder {
  readonly #territory: Territory;
  readonly #checkExternal: boolean;
  /** Most links of a site stand on many pages. Knowing them as written saves parsing them. */
  readonly #hrefs = new Recent(CACHE_CHARS);
  readonly #sent = new SentIds();

  constructor(territory: Territory, { checkExternal }: CrawlSettings) {
    this.#territory = territory;
    this.#checkExternal = checkExternal;
  }

  /** It is a promise only if the state has to be asked about the scope. */
  find(leads: Leads): Job[] | Promise<Job[]> {
    const candidates = this.#newLinks(leads);
    const placings = this.#territory.place(candidates.map(({ url }) => url));
    return placings instanceof Promise
      ? placings.then((known) => this.#jobs(leads, candidates, known))
      : this.#jobs(leads, candidates, placings);
  }

  /** To be called when the scope has grown. */
  forgetLinks(): void {
    this.#hrefs.clear();
  }

  #newLinks({ page, followed }: Leads): Candidate[] {
    if (followed.length === 0) return [];
    const path = baseOf(page).replace(/[?#].*/s, '');
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const origin = path.slice(0, path.indexOf('/', 'https://'.length));
    const [inFolder, inOrigin] = [this.#hrefs.group(folder), this.#hrefs.group(origin)];
    const candidates: Candidate[] = [];
    for (const from of followed) {
      const met = new Set<string>();
      for (const href of from.hrefs) {
        if (inFolder?.has(href) || inOrigin?.has(href) || met.size === met.add(href).size) continue;
        const url = resolveLink(page, href);
        // A query depends on the page's encoding, and a blank link on the whole base.
        const context = /\?|^[\0- ]*$/.test(href) ? undefined : /^(\/|https?:\/\/)/.test(href) ? origin : folder;
        if (url) candidates.push({ url, from, href, context });
      }
    }
    return candidates;
  }

  #jobs(
    { page: { url: referrer }, enqueued, depth, tentative }: Leads,
    candidates: Candidate[],
    placings: Placing[],
  ): Job[] {
    const jobs: Job[] = [];
    const isNew = (id: string): boolean => (tentative ? !this.#sent.has(id) : this.#sent.add(id));
    // First, so that a URL which a route both means and follows gets what the route gave it.
    for (const request of enqueued) {
      const id = idFor(request);
      if (isNew(id)) jobs.push(new FoundJob(id, taskFor(request, { role: 'enqueued', depth, referrer })));
    }
    candidates.forEach(({ url, from, href, context }, index) => {
      if (context && !tentative) this.#hrefs.add(copyOf(href), context);
      const role = this.#roleAt(placings[index]);
      const asked = role && askedUrl(url);
      const id = asked && idOf(role === 'external' ? keyAs(role, asked) : asked);
      if (!id || !isNew(id)) return;
      const { headers, route, priority, data, options } = from;
      // The headers are meant for the site, and not for whatever it links to.
      const ask = { url: asked, method: 'GET', headers: role === 'link' ? headers : undefined };
      jobs.push(new FoundJob(id, { ask, route, priority, data, options, role, depth, referrer }));
    });
    return jobs;
  }

  #roleAt(placing: Placing | undefined): Role | undefined {
    if (placing === 'inside') return 'link';
    return placing === 'outside' && this.#checkExternal ? 'external' : undefined;
  }
}
