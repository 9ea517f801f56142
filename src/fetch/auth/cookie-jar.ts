import type { Cookie } from 'tough-cookie';
import { lazy } from '../../load.ts';
import { BoundedMap } from '../bounded-map.ts';

const tough = lazy<typeof import('tough-cookie')>('tough-cookie');

/** A cookie that was set, or without `value`, one that is gone. */
interface CookieChange {
  domain: string;
  /** Tells it from the domain's other cookies. */
  id: string;
  value?: string;
}

/** What `CookieChange.value` holds, as JSON. */
interface Kept {
  /** As it goes into a `Cookie` header. */
  pair: string;
  path: string;
  hostOnly: boolean;
  secure: boolean;
  httpOnly?: true;
  createdAtMs: number;
  expiresAtMs?: number;
}

// Chromium's limits.
const MAX_COOKIES_PER_DOMAIN = 180;
const MAX_COOKIE_LENGTH = 4096;
const MAX_AGE_MS = 400 * 86_400_000;

const MAX_COOKIES_PER_RESPONSE = 2 * MAX_COOKIES_PER_DOMAIN;
const MAX_DOMAINS = 10_000;

/** Stands in for a byte in which many UTF-8 characters end, and which tough-cookie would trim as white space. */
const BYTE_A0 = '\ue0a0';

/** Keeps cookies and sends them back, by the rules of RFC 6265. */
export class CookieJar {
  #domains: Map<string, Map<string, Kept>> | undefined;

  /** The `Cookie` header for `url`, or `only` the part of it that is kept from a page's scripts. */
  header(url: string, only?: 'httpOnly'): string | undefined {
    if (!this.#domains) return undefined;
    const { hostname, pathname, protocol } = new URL(url);
    const isSecure = protocol === 'https:';
    const nowMs = Date.now();
    const matches: Kept[] = [];
    for (let domain = hostname; domain; domain = domain.slice(domain.indexOf('.') + 1 || domain.length)) {
      for (const cookie of this.#domains.get(domain)?.values() ?? []) {
        if (only && !cookie[only]) continue;
        const fits = (domain === hostname || !cookie.hostOnly) && (isSecure || !cookie.secure);
        if (fits && !isExpired(cookie, nowMs) && pathMatches(pathname, cookie.path)) matches.push(cookie);
      }
    }
    matches.sort((a, b) => b.path.length - a.path.length || a.createdAtMs - b.createdAtMs);
    return matches.map((cookie) => cookie.pair).join('; ') || undefined;
  }

  /** Takes the `Set-Cookie` headers of a response from `url`, and returns what changed. */
  accept(url: string, setCookies: string[]): CookieChange[] {
    const source = new URL(url);
    const changes: CookieChange[] = [];
    for (const line of setCookies.slice(-MAX_COOKIES_PER_RESPONSE)) {
      const parsed = tough().Cookie.parse(line.replaceAll('\xa0', BYTE_A0), { loose: true });
      const domain = parsed && domainOf(parsed, source.hostname);
      if (!domain) continue;
      const cookie = toKept(parsed, source, domain);
      if (cookie.pair === '' || cookie.pair.length > MAX_COOKIE_LENGTH) continue;
      const id = `${parsed.key};${cookie.path}`;
      const old = this.#domains?.get(domain)?.get(id);
      if (isExpired(cookie, Date.now())) {
        changes.push({ domain, id });
        this.#put(domain, id, undefined);
        continue;
      }
      cookie.createdAtMs = old?.createdAtMs ?? cookie.createdAtMs;
      const value = JSON.stringify(cookie);
      if (value !== JSON.stringify(old)) changes.push({ domain, id, value });
      this.#put(domain, id, cookie);
      changes.push(...this.#evict(domain));
    }
    return changes;
  }

  /** Replaces the jar's contents with the result of `changes`, in their order. */
  load(changes: readonly CookieChange[]): void {
    this.#domains = undefined;
    for (const { domain, id, value } of changes) this.#put(domain, id, value ? JSON.parse(value) : undefined);
  }

  #put(domain: string, id: string, cookie: Kept | undefined): void {
    this.#domains ??= new BoundedMap(MAX_DOMAINS);
    const cookies = this.#domains.get(domain) ?? new Map<string, Kept>();
    // Deleting first moves a cookie that is set again to the end, where eviction comes last.
    cookies.delete(id);
    if (cookie) cookies.set(id, cookie);
    if (cookies.size > 0) this.#domains.set(domain, cookies);
    else this.#domains.delete(domain);
  }

  #evict(domain: string): CookieChange[] {
    const cookies = this.#domains?.get(domain);
    if (!cookies || cookies.size <= MAX_COOKIES_PER_DOMAIN) return [];
    const nowMs = Date.now();
    const ids = [...cookies].sort(([, a], [, b]) => +isExpired(b, nowMs) - +isExpired(a, nowMs)).map(([id]) => id);
    const evicted = ids.slice(0, cookies.size - MAX_COOKIES_PER_DOMAIN);
    for (const id of evicted) cookies.delete(id);
    return evicted.map((id) => ({ domain, id }));
  }
}

/** Whether a cookie with the path `cookiePath` goes to `pathname`. */
export function pathMatches(pathname: string, cookiePath: string): boolean {
  return (
    pathname.startsWith(cookiePath) &&
    (cookiePath.endsWith('/') || pathname.length === cookiePath.length || pathname[cookiePath.length] === '/')
  );
}

function isExpired({ expiresAtMs }: Kept, nowMs: number): boolean {
  return expiresAtMs !== undefined && expiresAtMs <= nowMs;
}

/** A development server has no TLS, and a browser returns its Secure cookies all the same. */
function isLocalHttp({ protocol, hostname }: URL): boolean {
  return protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** The domain that `host` may set this cookie for: its own, or one above it that is not a public suffix. */
function domainOf({ domain }: Cookie, host: string): string | undefined {
  if (!domain || domain === host) return host;
  const { domainMatch, getPublicSuffix } = tough();
  const isAbove = domainMatch(host, domain) && domain.includes('.');
  return isAbove && getPublicSuffix(domain, { allowSpecialUseDomain: true, ignoreError: true }) ? domain : undefined;
}

function toKept(cookie: Cookie, source: URL, domain: string): Kept {
  const nowMs = Date.now();
  const expiresAtMs = cookie.expiryTime(new Date(nowMs)) ?? Number.POSITIVE_INFINITY;
  return {
    pair: cookie.cookieString().replaceAll(BYTE_A0, '\xa0'),
    path: cookie.path ?? tough().defaultPath(source.pathname),
    hostOnly: cookie.domain !== domain,
    secure: cookie.secure && !isLocalHttp(source),
    httpOnly: cookie.httpOnly || undefined,
    createdAtMs: nowMs,
    expiresAtMs: expiresAtMs === Number.POSITIVE_INFINITY ? undefined : Math.min(expiresAtMs, nowMs + MAX_AGE_MS),
  };
}
