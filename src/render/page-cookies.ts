import type { CDPSession } from 'playwright-core';
import type { CrawlHop } from '../engine/crawl-hop.ts';
import { toRequest } from '../fetch/http/request.ts';
import type { ResponseHeaders } from '../page/response.ts';

interface BrowserCookie {
  name: string;
  value: string;
  /** With a leading dot if it goes to subdomains. */
  domain: string;
  path: string;
  secure: boolean;
  httpOnly: boolean;
  /** In seconds since 1970, or -1. */
  expires: number;
}

const pairOf = ({ name, value }: BrowserCookie): string => (name ? `${name}=${value}` : value);
const idOf = ({ name, domain, path }: BrowserCookie): string => `${name};${domain};${path}`;
const pairsIn = (header = ''): string[] => header.split('; ').filter(Boolean);

/** Keeps a tab's cookies in step with the crawl's jar, which alone decides what a request carries. */
export class PageCookies {
  /** The page, its scripts or their requests have set or removed a cookie. */
  hasChanged = false;
  readonly #session: CDPSession;
  readonly #hop: CrawlHop;
  /** The `name=value` pairs that the jar has had already. */
  readonly #known = new Set<string>();
  #held = new Map<string, BrowserCookie>();

  constructor(session: CDPSession, hop: CrawlHop) {
    this.#session = session;
    this.#hop = hop;
  }

  /** Gives the tab the page's cookies, but for those that the page's own `headers` are about to set. */
  async lend(headers: ResponseHeaders): Promise<void> {
    const { url } = this.#hop;
    this.noteResponse(headers);
    const pairs = pairsIn(toRequest(this.#hop, new URL(url)).headers.cookie).filter((pair) => !this.#known.has(pair));
    if (pairs.length === 0) return;
    const hidden = new Set(pairsIn(this.#hop.cookies.header(url, 'httpOnly')));
    // One at a time, since the browser refuses a whole list for one cookie that it dislikes.
    await Promise.allSettled(
      pairs.map((pair) => {
        const text = Buffer.from(pair, 'latin1').toString();
        const at = text.indexOf('=');
        this.#known.add(text);
        const [name, value] = [text.slice(0, Math.max(0, at)), text.slice(at + 1)];
        return this.#session.send('Network.setCookie', { url, name, value, path: '/', httpOnly: hidden.has(pair) });
      }),
    );
    await this.collect();
  }

  noteResponse(headers: ResponseHeaders): void {
    for (const line of headers['set-cookie']?.split('\n') ?? []) {
      this.#known.add((line.split(';', 1)[0] as string).trim());
      this.hasChanged = true;
    }
  }

  /** To be awaited before a request goes out, with the `Cookie` header that the browser gave it. */
  async catchUp(header: string | undefined): Promise<void> {
    const sent = pairsIn(header);
    const held = new Set([...this.#held.values()].map(pairOf));
    if (sent.length !== held.size || sent.some((pair) => !held.has(pair))) await this.collect();
  }

  /** Puts into the jar what scripts have set or removed. */
  async collect(): Promise<void> {
    const { cookies } = await this.#session.send('Network.getAllCookies');
    const before = this.#held;
    this.#held = new Map(cookies.map((cookie) => [idOf(cookie), cookie]));
    for (const [id, cookie] of this.#held) {
      const earlier = before.get(id);
      // A pair counts as known once, so that a script can also put an old value back.
      if (earlier?.value !== cookie.value && !this.#known.delete(pairOf(cookie))) this.#keep(cookie);
    }
    for (const [id, cookie] of before) if (!this.#held.has(id)) this.#keep({ ...cookie, expires: 0 });
  }

  #keep(cookie: BrowserCookie): void {
    const { domain, path, secure, httpOnly, expires } = cookie;
    const line = [
      Buffer.from(pairOf(cookie)).toString('latin1'),
      `Path=${path}`,
      domain.startsWith('.') && `Domain=${domain}`,
      secure && 'Secure',
      httpOnly && 'HttpOnly',
      expires >= 0 && `Expires=${new Date(expires * 1000).toUTCString()}`,
    ];
    this.#hop.cookies.accept(`https://${domain.replace(/^\./, '')}/`, [line.filter(Boolean).join('; ')]);
    this.hasChanged = true;
  }
}
