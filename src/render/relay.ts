import { type CrawlHop, type CrawlReply, type CrawlTransport, isHopFault } from '../engine/crawl-hop.ts';
import { hostOf } from '../engine/job.ts';
import type { CrawlError } from '../errors.ts';
import { askedUrl, isHttp } from '../fetch/ask.ts';
import { Limiter } from '../fetch/limiter.ts';
import type { AssetCache } from './asset-cache.ts';
import type { Answer, TabRequest } from './tab.ts';
import type { Pending } from './traffic.ts';

const MAX_REQUESTS = 1000;
const MAX_ELSEWHERE_AT_ONCE = 8;
/** How long a silent request may keep the page's slot from others before it is taken for a long poll. */
const LONG_POLL_MS = 5000;

/** The rest are images, media, fonts, beacons, prefetches, manifests, reports and event streams. */
const WANTED_TYPES = new Set(['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch', 'Preflight', 'Other']);
/** The transport writes these, as for any hop. */
const CRAWLS_HEADERS = /^(?:cookie|referer|user-agent|accept-encoding|host|connection|sec-ch-.*)$/;

interface RelayTools {
  send: CrawlTransport;
  assets: AssetCache;
  /** Aborts when the page is over. */
  signal: AbortSignal;
  /** The page had to wait this long for its host's pace. */
  onPaced(waitedMs: number): void;
}

function isWanted({ type, url, headers }: TabRequest): boolean {
  const isSpeculative = 'sec-purpose' in headers || 'purpose' in headers;
  // A worker's script is of the type `Other`, and so is the tab's icon.
  const isMedia = /^(?:image\/|text\/event-stream)/.test(headers.accept ?? '');
  return WANTED_TYPES.has(type) && !isSpeculative && !isMedia && isHttp(new URL(url));
}

/** Sends a page's requests as hops of the crawl. */
export class Relay {
  /** The last request to the page's own host that went wrong in a way that may pass. */
  setback: CrawlReply | CrawlError | undefined;
  readonly #page: CrawlHop;
  readonly #tools: RelayTools;
  /** The page holds one of its host's slots. */
  readonly #atHome = new Limiter({ concurrency: 1, hostConcurrency: 1, delay: 0 });
  readonly #elsewhere: Limiter;
  /** Those to the page's host that have not had a turn yet, and are no polls. */
  readonly #queued = new Set<Pending>();
  #requests = 0;

  constructor(page: CrawlHop, tools: RelayTools) {
    this.#page = page;
    this.#tools = tools;
    const { hostConcurrency } = page.settings;
    this.#elsewhere = new Limiter({ concurrency: MAX_ELSEWHERE_AT_ONCE, hostConcurrency, delay: 0 });
  }

  /** Gives no answer to a request that is refused or fails. Rejects for a fault that is not the request's. */
  async answer(request: TabRequest, pending: Pending): Promise<Answer | undefined> {
    if (!isWanted(request)) return undefined;
    const cached = this.#tools.assets.get(request, this.#page);
    if (cached || ++this.#requests > MAX_REQUESTS) return cached;
    const isAtHome = hostOf(request.url) === hostOf(this.#page.url);
    try {
      return await (isAtHome ? this.#sendAtHome(request, pending) : this.#sendElsewhere(request, pending));
    } catch (error) {
      if (!isHopFault(error)) throw error;
      if (isAtHome && error.code !== 'PRIVATE_ADDRESS') this.setback = error;
      return undefined;
    }
  }

  async #sendElsewhere(request: TabRequest, pending: Pending): Promise<Answer> {
    const slot = await this.#elsewhere.take(hostOf(request.url), this.#tools.signal);
    try {
      return await this.#send(request, await this.#toHop(request), pending);
    } finally {
      slot.release();
    }
  }

  async #sendAtHome(request: TabRequest, pending: Pending): Promise<Answer> {
    const [page, { assets, signal, onPaced }] = [this.#page, this.#tools];
    if (!pending.isPoll) this.#queued.add(pending);
    const hop = { ...(await this.#toHop(request)), beforeResend: page.beforeResend };
    for (let patienceMs = LONG_POLL_MS; ; patienceMs *= 2) {
      const slot = await this.#atHome.take('', signal);
      this.#queued.delete(pending);
      try {
        // Another page may have fetched it meanwhile.
        const shared = assets.get(request, page);
        if (shared) return shared;
        const askedAtMs = performance.now();
        await page.beforeResend?.();
        signal.throwIfAborted();
        if (!pending.isPoll) onPaced(performance.now() - askedAtMs);
        const reply = await this.#sendOrGiveWay(request, hop, pending, patienceMs);
        if (reply && (reply.status === 429 || reply.status >= 500)) this.setback = reply;
        if (reply) return reply;
      } finally {
        slot.release();
      }
    }
  }

  /** Gives nothing if the request was withdrawn to let others go first, which only a GET can be. */
  async #sendOrGiveWay(
    request: TabRequest,
    hop: CrawlHop,
    pending: Pending,
    patienceMs: number,
  ): Promise<CrawlReply | undefined> {
    const withdrawal = new AbortController();
    const timer = setInterval(
      () => request.method === 'GET' && this.#queued.size > 0 && withdrawal.abort(),
      patienceMs,
    );
    const signal = AbortSignal.any([this.#tools.signal, withdrawal.signal]);
    try {
      return await this.#send(request, { ...hop, signal, onProgress: () => timer.refresh() }, pending);
    } catch (error) {
      if (!withdrawal.signal.aborted) throw error;
      pending.sentAtMs = undefined;
      return undefined;
    } finally {
      clearInterval(timer);
    }
  }

  async #send(request: TabRequest, hop: CrawlHop, pending: Pending): Promise<CrawlReply> {
    pending.sentAtMs = performance.now();
    const reply = await this.#tools.send(hop);
    this.#tools.assets.offer(request, this.#page, reply);
    return reply;
  }

  async #toHop({ url, method, body, headers }: TabRequest): Promise<CrawlHop> {
    const page = this.#page;
    const target = new URL(url);
    const isSameOrigin = target.origin === new URL(page.url).origin;
    const standing = isSameOrigin ? page : await page.standingOf(target);
    // A stranger's page must not act with the user's credentials, or reach their private sites.
    const trusted = standing.trusted && page.trusted;
    const isOverridden = (name: string): boolean =>
      trusted && name === 'accept-language' && name in page.settings.headers;
    const own = Object.entries(headers).filter(([name]) => !CRAWLS_HEADERS.test(name) && !isOverridden(name));
    const inherited = Object.entries((isSameOrigin && page.headers) || {}).filter(
      ([name]) => !name.startsWith('content-'),
    );
    return {
      url: askedUrl(target),
      method,
      body,
      headers: Object.fromEntries([...inherited, ...own]),
      // `--referer` stands for the page that links, and these requests come from the page itself.
      settings: page.settings.referer === undefined ? page.settings : { ...page.settings, referer: undefined },
      referrer: headers.referer,
      named: standing.named && page.named,
      trusted,
      cookies: page.cookies,
      signal: this.#tools.signal,
      purpose: 'page',
      attempt: 1,
      isRepeat: page.isRepeat,
      standingOf: page.standingOf,
      attach: page.attach,
    };
  }
}
