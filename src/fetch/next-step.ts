import { CrawlError, type ErrorCode } from '../errors.ts';
import type { RequestSettings } from '../options/request-options.ts';
import type { ResponseHeaders } from '../page/response.ts';
import { isIdempotent } from './ask.ts';
import type { Course } from './course.ts';
import type { Ask, Reply } from './hop.ts';
import { isRedirect, redirected } from './redirect.ts';

/** What follows a hop. */
export type Step =
  | { kind: 'page' }
  | { kind: 'redirect'; course: Course }
  | { kind: 'retry'; course: Course; delayMs: number; why: string }
  | { kind: 'fail'; error: CrawlError };

const PASSING_FAULTS: ReadonlySet<ErrorCode> = new Set([
  'DNS',
  'CONNECTION',
  'CONNECT_TIMEOUT',
  'IDLE_TIMEOUT',
  'TIMEOUT',
  'PROXY',
  'PROTOCOL',
  'TRUNCATED',
] as const);

export function isRetriedStatus(status: number, { retryStatus }: Pick<RequestSettings, 'retryStatus'>): boolean {
  return status === 408 || status === 429 || status >= 500 || retryStatus.includes(status);
}

export function begin(ask: Ask): Course {
  return { next: ask, redirects: [], attempts: 1, retries: 0, emptyRetries: 0 };
}

/** Decides what follows the hop `course.next` of the request `ask`. A retry's `delayMs` leaves Retry-After aside. */
export function nextStep(ask: Ask, course: Course, result: Reply | CrawlError, settings: RequestSettings): Step {
  if (result instanceof CrawlError) {
    return PASSING_FAULTS.has(result.code)
      ? retryOrFail(ask, course, result, result.sent, settings)
      : { kind: 'fail', error: result };
  }
  const { status } = result;
  const { url, method } = course.next;
  const isRetried = isRetriedStatus(status, settings);
  if (status >= 400 || isRetried) {
    const message = `${url} answered ${`${status} ${result.statusText}`.trim()}.`;
    const error = new CrawlError('HTTP_STATUS', message, { url, status });
    const wasTurnedAway = status === 408 || status === 429;
    return isRetried ? retryOrFail(ask, course, error, !wasTurnedAway, settings) : { kind: 'fail', error };
  }
  if (isRedirect(result) && settings.maxRedirects > 0) {
    const followed = redirected(course, result, settings.maxRedirects);
    return followed instanceof CrawlError ? { kind: 'fail', error: followed } : { kind: 'redirect', course: followed };
  }
  const isEmpty = status === 200 && method === 'GET' && result.bytes === 0 && !result.unwanted;
  if (isEmpty && course.emptyRetries < settings.retryEmpty) {
    const retryDelay = settings.retryEmptyDelay ?? settings.retryDelay;
    return {
      kind: 'retry',
      course: { ...again(ask, course), emptyRetries: course.emptyRetries + 1 },
      delayMs: backoffMs(course.emptyRetries, { retryDelay, retryMaxDelay: settings.retryMaxDelay }),
      why: 'an empty body',
    };
  }
  return { kind: 'page' };
}

function retryOrFail(
  ask: Ask,
  course: Course,
  error: CrawlError,
  mayHaveActed: boolean,
  settings: RequestSettings,
): Step {
  const isSafe = !mayHaveActed || isIdempotent(course.next) || settings.retryUnsafe;
  if (!isSafe || course.retries >= settings.retries) return { kind: 'fail', error };
  return {
    kind: 'retry',
    course: { ...again(ask, course), retries: course.retries + 1 },
    delayMs: backoffMs(course.retries, settings),
    why: error.code === 'HTTP_STATUS' ? `status ${error.status}` : error.code,
  };
}

/** A redirect's target may be good for one use, so a retry begins at the start, unless that would repeat a POST. */
function again(ask: Ask, course: Course): Course {
  const attempts = course.attempts + 1;
  return isIdempotent(ask) ? { ...course, attempts, next: ask, redirects: [] } : { ...course, attempts };
}

/** The wait before a retry. Jitter only adds, so that no wait is shorter than the one that the user asked for. */
export function backoffMs(
  retriesUsed: number,
  { retryDelay, retryMaxDelay }: Pick<RequestSettings, 'retryDelay' | 'retryMaxDelay'>,
): number {
  const doubledMs = retryDelay * 2 ** Math.min(retriesUsed, 40);
  return Math.round(Math.min(doubledMs * (1 + Math.random() / 4), retryMaxDelay));
}

/** How long a response asks us to stay away. A date counts from the response's own, since clocks differ. */
export function retryAfterMs(headers: ResponseHeaders): number | undefined {
  const value = headers['retry-after'];
  if (!value) return undefined;
  const seconds = /^\d+(\.\d+)?(?=$|,)/.exec(value)?.[0];
  if (seconds) return Math.round(Number(seconds) * 1000);
  const untilMs = httpDateMs(value);
  return untilMs === undefined ? undefined : Math.max(0, untilMs - (httpDateMs(headers.date) ?? Date.now()));
}

function httpDateMs(text = ''): number | undefined {
  // `Date.parse` finds a date in almost anything, and takes one without a zone as local time.
  if (!/\d:\d\d:\d\d/.test(text)) return undefined;
  const ms = Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
  return Number.isNaN(ms) ? undefined : ms;
}
