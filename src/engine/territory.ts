import { LRUCache } from 'lru-cache';
import { siteOf } from '../fetch/site.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import { areaOf, areasAround } from '../policy/scope.ts';
import { urlFilter } from '../policy/url-pattern.ts';
import type { Store } from '../store/store.ts';
import type { Note } from '../store/sync.ts';
import { idOf } from './task.ts';

/** `excluded` is in scope, but kept out by `--include` or `--exclude`. */
export type Placing = 'inside' | 'excluded' | 'outside';

/** What the user's start URLs allow on an origin. */
export interface Standing {
  named: boolean;
  trusted: boolean;
}

const CACHED_FACTS = 20_000;

/** The facts that a start URL establishes. */
export function factsOf(url: URL, { scope }: CrawlSettings): string[] {
  const facts = [`${url.protocol} ${siteOf(url)}`];
  return scope === 'any' ? facts : [...facts, `area ${areaOf(url, scope)}`];
}

export function noteOf(fact: string): Note {
  return [idOf(fact), '1'];
}

/**
 * Where a crawl may go, and which sites the user named. There can be millions of start URLs, so these are facts in the
 * state, of which a worker remembers some.
 */
export class Territory {
  readonly #store: Store;
  readonly #scope: CrawlSettings['scope'];
  readonly #passes: (url: URL) => boolean;
  readonly #true = new LRUCache<string, true>({ maxSize: CACHED_FACTS, sizeCalculation: () => 1 });
  readonly #false = new LRUCache<string, true>({ maxSize: CACHED_FACTS, sizeCalculation: () => 1 });

  constructor(store: Store, { scope, include, exclude }: CrawlSettings) {
    this.#store = store;
    this.#scope = scope;
    this.#passes = urlFilter(include, exclude);
  }

  readonly standingOf = async (url: URL): Promise<Standing> => {
    const keys = [`http: ${siteOf(url)}`, `https: ${siteOf(url)}`].map(idOf);
    const [plain, secure] = (await this.#store.notes(keys)).map(Boolean);
    return { named: Boolean(plain || secure), trusted: Boolean(plain || (secure && url.protocol === 'https:')) };
  };

  /** Where each URL lies. It is a promise only if the state has to be asked. */
  place(urls: URL[]): Placing[] | Promise<Placing[]> {
    const scope = this.#scope;
    const placing = (url: URL, inScope: boolean): Placing =>
      inScope ? (this.#passes(url) ? 'inside' : 'excluded') : 'outside';
    if (scope === 'any') return urls.map((url) => placing(url, true));

    const unknown = new Set<string>();
    const doubts = urls.map((url) => {
      const areas = areasAround(url, scope);
      if (areas.some((area) => this.#true.get(area))) return true;
      for (const area of areas) if (!this.#false.get(area)) unknown.add(area);
      return areas;
    });
    const settle = (found: Set<string>): Placing[] =>
      urls.map((url, index) => {
        const doubt = doubts[index];
        return placing(url, doubt === true || Boolean(doubt?.some((area) => found.has(area))));
      });
    return unknown.size === 0 ? settle(unknown) : this.#lookUp([...unknown]).then(settle);
  }

  /** Brings the site that a start URL led to into scope. Returns the note to commit, if the scope has grown. */
  async join(url: URL): Promise<Note | undefined> {
    if (this.#scope === 'any' || (await this.place([url]))[0] !== 'outside') return undefined;
    const area = areaOf(url, this.#scope);
    this.#true.set(area, true);
    return noteOf(`area ${area}`);
  }

  /** To be called when the scope has grown. */
  forgetOutside(): void {
    this.#false.clear();
  }

  async #lookUp(areas: string[]): Promise<Set<string>> {
    const notes = await this.#store.notes(areas.map((area) => idOf(`area ${area}`)));
    const found = new Set(areas.filter((_, index) => notes[index] !== undefined));
    for (const area of areas) (found.has(area) ? this.#true : this.#false).set(area, true);
    return found;
  }
}
