import type { UserCookie } from '../../options/request-kinds.ts';
import { isIdempotent } from '../ask.ts';
import { basicAuth } from '../auth/basic-auth.ts';
import { pathMatches } from '../auth/cookie-jar.ts';
import type { Hop } from '../hop.ts';
import { ACCEPT_ENCODING } from './decompress.ts';

const ACCEPT = 'text/html,application/xhtml+xml,*/*;q=0.8';
const MAX_REFERER_LENGTH = 4096;

/** A request as it goes out, in any HTTP version. */
export interface WireRequest {
  method: string;
  /** The scheme, host and port. */
  origin: string;
  /** The path and query. */
  path: string;
  /** Lower-case names, `host` first. Each character of a value is one byte, and an empty value is not sent. */
  headers: Record<string, string>;
  body: Uint8Array | undefined;
  /** Sending it a second time does no harm. */
  isRepeatable: boolean;
}

export function toRequest(hop: Hop, url: URL): WireRequest {
  const { settings, method } = hop;
  const { origin } = url;
  const body = typeof hop.body === 'string' ? Buffer.from(hop.body) : hop.body;
  const headers: Record<string, string> = {
    host: url.host,
    'user-agent': asBytes(settings.userAgent),
    accept: ACCEPT,
    'accept-encoding': ACCEPT_ENCODING,
    referer: settings.referer === undefined ? refererFor(origin, hop.referrer) : asBytes(settings.referer),
    cookie: '',
  };
  if (hop.trusted) {
    if (settings.user) headers.authorization = basicAuth(settings.user);
    addHeaders(headers, settings.headers);
    // It described the body that the user gave, which this hop does not carry.
    if (!body && (settings.body ?? settings.form) !== undefined) headers['content-type'] = '';
  }
  if (hop.headers) addHeaders(headers, hop.headers);
  headers.cookie = cookieHeader(hop, url, headers.cookie);
  if (body) {
    headers['content-type'] ??= settings.headers['content-type'] ?? 'application/x-www-form-urlencoded';
    if (settings.expectContinue) headers.expect = '100-continue';
  }
  if (headers.expect && (!body?.length || settings.http === '1.0')) headers.expect = '';
  if (body || method === 'POST' || method === 'PUT' || method === 'PATCH') {
    headers['content-length'] = String(body?.length ?? 0);
  }
  // A part of a compressed body cannot be unpacked.
  if (headers.range && headers['accept-encoding'] === ACCEPT_ENCODING) headers['accept-encoding'] = 'identity';
  const isRepeatable = isIdempotent(hop) || settings.retryUnsafe;
  return { method, origin, path: url.href.slice(origin.length), headers, body, isRepeatable };
}

function addHeaders(headers: Record<string, string>, given: Record<string, string>): void {
  for (const name in given) {
    // A body is framed here, and a wrong length would put the rest of it into the next request.
    if (name !== 'content-length' && name !== 'transfer-encoding') headers[name] = asBytes(given[name] as string);
  }
}

function asBytes(text: string): string {
  return /[\u0080-\uffff]/.test(text) ? Buffer.from(text).toString('latin1') : text;
}

/** A browser's default policy, strict-origin-when-cross-origin. */
function refererFor(origin: string, referrer: string | undefined): string {
  if (!referrer) return '';
  const isSameOrigin = referrer.startsWith(origin) && referrer[origin.length] === '/';
  if (isSameOrigin && referrer.length <= MAX_REFERER_LENGTH) return referrer;
  const from = URL.parse(referrer);
  return !from || (from.protocol === 'https:' && origin.startsWith('http:')) ? '' : `${from.origin}/`;
}

/** The user's cookies, less those that the site has set anew, and then the jar's. */
function cookieHeader(hop: Hop, url: URL, given = ''): string {
  const fromJar = hop.cookies.header(hop.url) ?? '';
  const cookies = hop.trusted ? hop.settings.cookie : [];
  if (given === '' && cookies.length === 0) return fromJar;
  const own = cookies
    .filter((cookie) => goesTo(url, cookie))
    .map(({ name, value }) => asBytes(name ? `${name}=${value}` : value));
  const nameOf = (pair: string) => pair.split('=', 1)[0];
  const renewed = new Set(fromJar.split('; ').map(nameOf));
  const kept = [...given.split(/; */), ...own].filter((pair) => !renewed.has(nameOf(pair)));
  return [...kept, fromJar].filter(Boolean).join('; ');
}

function goesTo({ hostname, pathname, protocol }: URL, cookie: UserCookie): boolean {
  const { domain = hostname, path = '/', expiresAtMs = Number.POSITIVE_INFINITY } = cookie;
  return (
    (hostname === domain || (cookie.subdomains === true && hostname.endsWith(`.${domain}`))) &&
    pathMatches(pathname, path) &&
    (protocol === 'https:' || !cookie.secure) &&
    expiresAtMs > Date.now()
  );
}
