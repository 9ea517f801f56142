import type { CrawlHop, CrawlReply, CrawlTransport } from '../engine/crawl-hop.ts';
import { CrawlError, type ErrorCode, messageOf } from '../errors.ts';
import { watchAbort } from '../fetch/abort.ts';
import { askedUrl } from '../fetch/ask.ts';
import { DEFAULT_MAX_BYTES } from '../fetch/http/download.ts';
import { begin } from '../fetch/next-step.ts';
import { toPage } from '../fetch/to-page.ts';
import { documentOf, selectFirst } from '../page/select.ts';
import type { AssetCache } from './asset-cache.ts';
import { encodeHtml } from './encode.ts';
import { PageCookies } from './page-cookies.ts';
import { Relay } from './relay.ts';
import { type Look, settle } from './settle.ts';
import { isUnfilled } from './shell.ts';
import type { Answer, Tab, TabRequest, Tenant } from './tab.ts';
import { Traffic } from './traffic.ts';
import { until } from './until.ts';

const MAX_TIMER_MS = 2 ** 31 - 1;

/** Ends a run early, with what the page has turned out to be. */
class Verdict {
  readonly reply: CrawlReply;

  constructor(reply: CrawlReply) {
    this.reply = reply;
  }
}

/** One page in one tab, from the reply that was fetched to the reply that the crawl gets. */
export class PageRun implements Tenant {
  readonly #tab: Tab;
  readonly #hop: CrawlHop;
  readonly #reply: CrawlReply;
  readonly #encoding: string;
  /** The reply's, with the encoding that the crawl has found. */
  readonly #headers: CrawlReply['headers'];
  readonly #end = new AbortController();
  readonly #traffic = new Traffic();
  readonly #cookies: PageCookies;
  readonly #relay: Relay;
  #hasDocument = false;
  #deadlineAtMs: number;
  #timer: NodeJS.Timeout | undefined;

  constructor(tab: Tab, hop: CrawlHop, reply: CrawlReply, send: CrawlTransport, assets: AssetCache) {
    this.#tab = tab;
    this.#hop = hop;
    this.#reply = reply;
    this.#encoding = toPage(reply, begin(hop), hop.settings).encoding;
    this.#headers = { ...reply.headers, 'content-type': `${reply.contentType}; charset=${this.#encoding}` };
    this.#cookies = new PageCookies(tab.session, hop);
    this.#relay = new Relay(hop, { send, assets, signal: this.#end.signal, onPaced: (ms) => this.#postpone(ms) });
    this.#deadlineAtMs = performance.now() + hop.settings.timeout - (hop.spentMs ?? 0) - reply.timings.totalMs;
  }

  /** Rejects with a `CrawlError`, a `TabLost` or the reason of the hop's signal. */
  async finish(): Promise<CrawlReply> {
    const [tab, end] = [this.#tab, this.#end];
    const signals = this.#hop.signal ? [tab.lost, this.#hop.signal] : [tab.lost];
    for (const signal of signals) signal.throwIfAborted();
    const unwatches = signals.map((signal) => watchAbort(signal, (reason) => end.abort(reason)));
    this.#postpone(0);
    tab.tenant = this;
    try {
      return await until(end.signal, this.#run());
    } catch (thrown) {
      if (thrown instanceof Verdict) return thrown.reply;
      if (thrown instanceof CrawlError || thrown === end.signal.reason) throw thrown;
      await tab.checkAlive();
      throw this.#fault('PROTOCOL', `could not be read in the browser: ${messageOf(thrown).slice(0, 200)}.`);
    } finally {
      tab.tenant = undefined;
      end.abort();
      clearTimeout(this.#timer);
      for (const unwatch of unwatches) unwatch();
    }
  }

  onAnnounced(id: string): void {
    this.#traffic.announce(id);
  }

  onEnded(id: string): void {
    this.#traffic.end(id);
  }

  async answer(request: TabRequest): Promise<Answer | undefined> {
    try {
      return await this.#traffic.during(request, async (pending) => {
        if (request.isNavigation) return this.#navigate(request);
        await this.#cookies.catchUp(request.headers.cookie).catch(() => {});
        const answer = await this.#relay.answer(request, pending);
        const { setback } = this.#relay;
        // The host must be heard to say "slow down", and the page is tried again when it allows.
        if (setback?.status === 429 && !(setback instanceof CrawlError)) throw new Verdict(setback);
        if (answer) this.#cookies.noteResponse(answer.headers);
        return answer;
      });
    } catch (thrown) {
      this.#end.abort(thrown);
      return undefined;
    }
  }

  async #run(): Promise<CrawlReply> {
    const [tab, { url, referrer, settings }] = [this.#tab, this.#hop];
    const { waitFor, maxSize = DEFAULT_MAX_BYTES } = settings;
    const tooLarge = () => this.#fault('TOO_LARGE', `renders to more than ${maxSize} bytes. Raise --max-size.`);
    await this.#cookies.lend(this.#headers);
    await tab.navigate(url, referrer);
    const { html, isReady } = await settle({
      traffic: this.#traffic,
      signal: this.#end.signal,
      timeoutMs: settings.timeout,
      isDemanded: waitFor !== undefined,
      look: () => until(this.#end.signal, tab.ask<Look>('look')),
      read: async () =>
        (await tab.ask<string | null>('read', url, Math.min(maxSize, 2 ** 30))) ?? Promise.reject(tooLarge()),
      isReady: (text) => (waitFor ? this.#matches(text, waitFor) : !isUnfilled(text)),
    });
    await this.#cookies.collect();
    const { setback } = this.#relay;
    if (!isReady && setback) {
      if (setback instanceof CrawlError) throw this.#fault(setback.code, `stayed empty for want of ${setback.message}`);
      return setback;
    }
    if (!isReady && waitFor)
      throw this.#fault('TIMEOUT', `came to rest with no match for '${waitFor}'. Check --wait-for.`);
    const rendered = this.#toReply(html);
    if (rendered.bytes > maxSize) throw tooLarge();
    return rendered;
  }

  #toReply(html: string): CrawlReply {
    const body = encodeHtml(html, this.#encoding);
    return { ...this.#reply, headers: this.#headers, body, bytes: body.length };
  }

  /** Outside the browser, so that the selector means what it does in a route. */
  #matches(html: string, selector: string): boolean {
    const page = toPage(this.#toReply(html), begin(this.#hop), this.#hop.settings);
    return selectFirst(documentOf(page), selector) !== undefined;
  }

  /** The first navigation is ours. A later one is the page's, and becomes a redirect for the crawl to weigh. */
  async #navigate({ url, method }: TabRequest): Promise<Answer | undefined> {
    if (!this.#hasDocument) {
      this.#hasDocument = true;
      return { status: 200, headers: this.#headers, body: this.#reply.body };
    }
    await this.#cookies.collect().catch(() => {});
    const location = askedUrl(new URL(url));
    const isIdleReload = location === this.#hop.url && !this.#cookies.hasChanged;
    if (method !== 'GET' || isIdleReload) return undefined;
    const redirect = { status: 303, statusText: 'See Other', headers: { location }, body: Buffer.alloc(0), bytes: 0 };
    throw new Verdict({ ...this.#reply, ...redirect });
  }

  /** Time spent on the host's pace is not the page's. */
  #postpone(byMs: number): void {
    const { waitFor, timeout } = this.#hop.settings;
    const expire = (): void => {
      const what = waitFor ? `had no match for '${waitFor}'` : 'did not come to rest';
      const mend = waitFor
        ? 'Check --wait-for, or raise --timeout'
        : 'Raise --timeout, or name what matters with --wait-for';
      this.#end.abort(this.#fault('TIMEOUT', `${what} in the browser within ${timeout} ms. ${mend}.`));
    };
    this.#deadlineAtMs += byMs;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(expire, Math.max(1, Math.min(this.#deadlineAtMs - performance.now(), MAX_TIMER_MS)));
  }

  /** With the status, since the host did answer and must not be taken for down. */
  #fault(code: ErrorCode, what: string): CrawlError {
    const { url } = this.#hop;
    return new CrawlError(code, `${url} ${what}`, { url, status: this.#reply.status });
  }
}
