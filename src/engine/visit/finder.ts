import { askedUrl } from '../../fetch/ask.ts';
import { sharesSecrets } from '../../fetch/site.ts';
import type { CrawlSettings } from '../../options/crawl-options.ts';
import { baseOf, resolveLink } from '../../page/links.ts';
import type { Page } from '../../page/page.ts';
import { copyOf } from '../../page/text.ts';
import type { Followed, PlannedRequest } from '../../recipe/plan.ts';
import type { Job } from '../../store/sync.ts';
import { FoundJob } from '../job.ts';
import { Recent } from '../recent.ts';
import { idFor, idOf, keyAs, type Role, taskFor } from '../task.ts';
import type { Placing, Territory } from '../territory.ts';
import { SentIds } from './sent-ids.ts';

/** Where a page leads. */
export interface Leads {
  page: Page;
  followed: Followed[];
  enqueued: PlannedRequest[];
  depth: number;
  /**
   * What to do with the memory of what was sent. It is only `read` for an outcome that the store may drop as a duplicate.
   * A sitemap must `ignore` it, since a link to one of its pages may have been sent for a later level.
   */
  memory: 'use' | 'read' | 'ignore';
}

interface Candidate {
  url: URL;
  from: Followed;
  href: string;
  /** The part of the base that `href` depends on, if that is less than all of it. */
  context: string | undefined;
}

const CACHE_CHARS = 12_000_000;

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

  #newLinks({ page, followed, memory }: Leads): Candidate[] {
    if (followed.length === 0) return [];
    const path = baseOf(page).replace(/[?#].*/s, '');
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const origin = path.slice(0, path.indexOf('/', 'https://'.length));
    const [inFolder, inOrigin] = memory === 'ignore' ? [] : [this.#hrefs.group(folder), this.#hrefs.group(origin)];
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
    { page: { url: referrer }, enqueued, depth, memory }: Leads,
    candidates: Candidate[],
    placings: Placing[],
  ): Job[] {
    const jobs: Job[] = [];
    const isNew = (id: string): boolean =>
      memory === 'use' ? this.#sent.add(id) : memory === 'ignore' || !this.#sent.has(id);
    // First, so that a URL which a route both means and follows gets what the route gave it.
    for (const request of enqueued) {
      const id = idFor(request);
      if (isNew(id)) jobs.push(new FoundJob(id, taskFor(request, { role: 'enqueued', depth, referrer })));
    }
    candidates.forEach(({ url, from, href, context }, index) => {
      if (context && memory === 'use') this.#hrefs.add(copyOf(href), context);
      const role = this.#roleAt(placings[index]);
      const asked = role && askedUrl(url);
      const id = asked && idOf(role === 'external' ? keyAs(role, asked) : asked);
      if (!id || !isNew(id)) return;
      const { headers, route, priority, data, options } = from;
      // The headers are meant for the site, and not for whatever it links to.
      const ask = {
        url: asked,
        method: 'GET',
        headers: headers && sharesSecrets(new URL(referrer), url) ? headers : undefined,
      };
      jobs.push(new FoundJob(id, { ask, route, priority, data, options, role, depth, referrer }));
    });
    return jobs;
  }

  #roleAt(placing: Placing | undefined): Role | undefined {
    if (placing === 'inside') return 'link';
    return placing === 'outside' && this.#checkExternal ? 'external' : undefined;
  }
}
