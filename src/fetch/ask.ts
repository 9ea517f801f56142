import { CrawlError } from '../errors.ts';
import { basicAuth, credentialsOf } from './auth/basic-auth.ts';
import type { Ask } from './hop.ts';

/** What a user may say about a request, already checked by the options' kinds. */
interface Given {
  method?: string;
  body?: string | Uint8Array;
  /** URL-encoded. */
  form?: string;
  headers?: Record<string, string>;
}

function invalidUrl(text: string, why: string): CrawlError {
  const url = text.replace(/^([a-z][a-z\d+.-]*:\/\/)?.*@/is, '$1');
  return new CrawlError('INVALID_URL', `'${url}' is not ${why}.`, { url });
}

export function isHttp({ protocol }: URL): boolean {
  return protocol === 'https:' || protocol === 'http:';
}

/** A URL as a user types it, where no scheme means https. Throws `INVALID_URL`. */
export function startUrl(text: string): URL {
  const typed = String(text).trim();
  // In `localhost:8080/a`, what looks like a scheme is a host.
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(typed);
  const href = hasScheme ? typed : `https://${typed.replace(/^\/\//, '')}`;
  const url = typeof text === 'string' && !/^(\.|\/(?!\/))/.test(typed) ? URL.parse(href) : undefined;
  if (!url) throw invalidUrl(typed, 'a URL such as https://example.com/');
  if (!isHttp(url)) throw invalidUrl(typed, 'an http or https URL');
  // Bytes in another encoding have left this mark, and what remains is not the URL that was meant.
  if (typed.includes('\ufffd')) throw invalidUrl(typed, 'in UTF-8. Save its file as UTF-8, in Excel as "CSV UTF-8"');
  return url;
}

/** `url` as an `Ask` holds it: without its fragment and its `user:password`. */
export function askedUrl(url: URL): string {
  const href = url.username || url.password ? url.origin + url.href.slice(url.href.indexOf('/', 8)) : url.href;
  const fragmentAt = href.indexOf('#');
  return fragmentAt < 0 ? href : href.slice(0, fragmentAt);
}

/**
 * What to ask of `url`. Its `user:password` becomes the request's own `authorization` header, which keeps it out of
 * messages and records. Throws `INVALID_URL` or `INVALID_OPTIONS`.
 */
export function toAsk(url: URL, { method, body, form, headers }: Given): Ask {
  if (!isHttp(url)) throw invalidUrl(url.href, 'an http or https URL');
  const content = body ?? form;
  const ask: Ask = { url: askedUrl(url), method: method ?? (content === undefined ? 'GET' : 'POST') };
  if (content !== undefined) {
    const refuse = (why: string) => new CrawlError('INVALID_OPTIONS', `${ask.url}: ${why}`, { url: ask.url });
    if (body !== undefined && form !== undefined) throw refuse('give a body or a form, not both.');
    if (method === 'GET' || method === 'HEAD') {
      throw refuse(`a ${method} cannot have a body. Use POST, or put the values in the URL's query.`);
    }
    ask.body = content;
  }
  const credentials = credentialsOf(url);
  if (credentials) ask.headers = { authorization: basicAuth(credentials), ...headers };
  else if (headers) ask.headers = headers;
  return ask;
}

/** Whether sending it twice does no more than sending it once. */
export function isIdempotent({ method }: Ask): boolean {
  return method === 'GET' || /^(HEAD|OPTIONS|TRACE|PUT|DELETE|QUERY|PROPFIND)$/.test(method);
}
