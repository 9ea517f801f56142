import { LRUCache } from 'lru-cache';
import type { CrawlHop } from '../engine/crawl-hop.ts';
import type { Answer, TabRequest } from './tab.ts';

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_AGE_MS = 10 * 60_000;
const ENTRY_BYTES = 2048;

function keyOf({ type, method, url, headers }: TabRequest, { settings, named, trusted }: CrawlHop): string | undefined {
  if (method !== 'GET' || (type !== 'Script' && type !== 'Stylesheet')) return undefined;
  return JSON.stringify([url, headers.origin, settings.userAgent, named, trusted, settings.allowPrivate]);
}

/** The scripts and styles that a worker's pages share. */
export class AssetCache {
  readonly #answers = new LRUCache<string, Answer>({
    maxSize: MAX_BYTES,
    ttl: MAX_AGE_MS,
    sizeCalculation: ({ body }, key) => body.length + key.length + ENTRY_BYTES,
  });

  /** `page` is the hop of the page that asks. */
  get(request: TabRequest, page: CrawlHop): Answer | undefined {
    const key = keyOf(request, page);
    return key === undefined ? undefined : this.#answers.get(key);
  }

  /** Keeps `answer`, unless it is of another kind or may be meant for this page alone. */
  offer(request: TabRequest, page: CrawlHop, { status, headers, body }: Answer): void {
    const key = keyOf(request, page);
    const isOwn =
      /no-store|no-cache|private/i.test(headers['cache-control'] ?? '') ||
      /cookie|referer|\*/i.test(headers.vary ?? '');
    if (key === undefined || isOwn || ![200, 301, 308].includes(status)) return;
    const { 'set-cookie': _, ...shared } = headers;
    this.#answers.set(key, { status, headers: shared, body });
  }
}
