import { CrawlError } from '../errors.ts';
import { isHttp, toAsk } from './ask.ts';
import type { Course } from './course.ts';
import type { Reply, ReplyHead } from './hop.ts';
import { sharesSecrets } from './site.ts';

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);

/** Without a `Location`, a browser shows the body whatever the status. */
export function isRedirect({ status, headers }: Pick<ReplyHead, 'status' | 'headers'>): boolean {
  return REDIRECT_STATUSES.has(status) && Boolean(headers.location);
}

/** The course after following `reply`, by the rules of the Fetch standard, or why it cannot be followed. */
export function redirected(course: Course, { status, headers }: Reply, maxRedirects: number): Course | CrawlError {
  const { url, method, body, headers: own } = course.next;
  if (course.redirects.length >= maxRedirects) {
    const message = `${course.redirects[0]} redirects more than ${maxRedirects} times. Unless it is a loop, raise --max-redirects.`;
    return new CrawlError('TOO_MANY_REDIRECTS', message, { url, status });
  }
  // Each character of a header is one byte, and a browser escapes the bytes as they came.
  const location = (headers.location ?? '').replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  const target = URL.parse(location, url);
  if (!target || !isHttp(target)) {
    const message = `${url} redirects to ${JSON.stringify(location.slice(0, 200))}, which is not an http or https URL.`;
    return new CrawlError('INVALID_URL', message, { url, status });
  }
  const becomesGet = status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST';
  const isTrusted = own && sharesSecrets(new URL(url), target);
  const keeps = ([name]: [string, string]) =>
    /^content-(type|encoding|language|location)$/.test(name) ? !becomesGet : isTrusted;
  const kept = own && Object.fromEntries(Object.entries(own).filter(keeps));
  const next = toAsk(target, becomesGet ? { headers: kept } : { method, body, headers: kept });
  return { ...course, next, redirects: [...course.redirects, url] };
}
