import { CrawlError } from '../errors.ts';
import type { Reply } from '../fetch/hop.ts';
import { isRetriedStatus, retryAfterMs } from '../fetch/next-step.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';

/** What a crawl has learnt about how fast a host may be asked. It is kept in the state, for all workers. */
export interface HostPace {
  /** Several workers may hold the host. */
  shared?: boolean;
  crawlDelayMs?: number;
  /** The gap between request starts that 429s and 503s have called for. */
  slowMs?: number;
  /** Answers since the last refusal, while slowed. */
  streak?: number;
  /** Refusals with no answer between them. A burst counts as one. */
  strikes?: number;
  /** How long it has been left alone during those. */
  restedMs?: number;
  /** How often it has answered again after a refusal. */
  recoveries?: number;
  /** It has answered a request for a page. */
  answered?: boolean;
  /** A URL that has worked. It tells a host that is down from a run of broken pages. */
  canary?: string;
  /** Only the canary is asked for. */
  probing?: boolean;
  /** The canary has answered, so this many more refusals are put down to their pages. */
  vouched?: number;
  /** Slowing did not stop its 503s, so this many more do not slow it. */
  unheeded?: number;
  /** Failed tries at robots.txt, by origin. */
  robotsTries?: Record<string, number>;
  /** Why it was last told to rest. */
  rest?: 'retry-after' | 'back-off';
}

/** `limited` is a 429 and `busy` a 503. `down` is a gateway's error or no response, and `unreached` no connection. */
export type Refusal = 'limited' | 'busy' | 'down' | 'unreached';

export type PaceSettings = Pick<CrawlSettings, 'delay' | 'retries' | 'retryDelay' | 'retryMaxDelay'>;

const MAX_RETRY_AFTER_MS = 3_600_000;
/** From here on one request at a time goes to the host, with a rest after each refusal. */
export const STRIKES_TO_REST = 2;
const UNHEEDED_REFUSALS = 200;
/** A 503 slows a host to a gap of `retryDelay` at most, or to this if that is less. */
const BUSY_GAP_MS = 400;
const LEAST_SLOW_MS = 20;
const SLOWING = 1.5;
const SILENT_FAULTS = ['DNS', 'CONNECTION', 'CONNECT_TIMEOUT', 'IDLE_TIMEOUT'];

/** Whether a result speaks of the host being in trouble. */
export function refusalIn(result: Reply | CrawlError): Refusal | undefined {
  if (result instanceof CrawlError) {
    if (result.status !== undefined || !SILENT_FAULTS.includes(result.code)) return undefined;
    return result.sent ? 'down' : 'unreached';
  }
  const { status } = result;
  if (status < 429) return undefined;
  if (status === 429) return 'limited';
  if (status === 503) return 'busy';
  return status === 502 || status === 504 || (status >= 520 && status <= 524) ? 'down' : undefined;
}

/** The pause that a reply asks of its host, or 0. */
export function askedPauseMs(reply: Reply | undefined, settings: Pick<CrawlSettings, 'retryStatus'>): number {
  if (!reply || !isRetriedStatus(reply.status, settings)) return 0;
  return Math.min(retryAfterMs(reply.headers) ?? 0, MAX_RETRY_AFTER_MS);
}

export function isThrottle(refusal: Refusal): boolean {
  return refusal === 'limited' || refusal === 'busy';
}

export function gapMs({ crawlDelayMs = 0, slowMs = 0 }: HostPace, { delay }: Pick<PaceSettings, 'delay'>): number {
  return Math.max(delay, crawlDelayMs, slowMs);
}

export function isFailing({ strikes = 0 }: HostPace): boolean {
  return strikes >= STRIKES_TO_REST;
}

/** Workers cannot keep a gap between them, or take one request at a time. */
export function mayBeShared(pace: HostPace, settings: Pick<PaceSettings, 'delay'>): boolean {
  return gapMs(pace, settings) === 0 && !isFailing(pace);
}

export interface Strike {
  refusal: Refusal;
  /** The request's attempt, from 1. The more often it has failed, the likelier the fault is the page's own. */
  attempt: number;
  /** The time between request starts at the rate so far. */
  intervalMs: number;
}

/**
 * A rate limit refuses several requests in a row, or every other one. A refusal among good answers may be one broken
 * page, which no slowing mends, and so may any 503.
 */
export function slowed(pace: HostPace, { refusal, attempt, intervalMs }: Strike, settings: PaceSettings): HostPace {
  const { strikes = 0, slowMs = 0, streak = Number.POSITIVE_INFINITY, unheeded = 0 } = pace;
  if (!isThrottle(refusal) || strikes >= STRIKES_TO_REST || attempt > (refusal === 'busy' ? 1 : 3)) return pace;
  if (refusal === 'busy' && unheeded > 0) return { ...pace, unheeded: unheeded - 1 };
  const isLone = strikes === 0 && streak >= 2;
  const busyMostMs = Math.max(BUSY_GAP_MS, settings.retryDelay);
  // 503s that go on between answers at this gap do not come from the rate.
  if (refusal === 'busy' && strikes === 0 && slowMs > 0.9 * busyMostMs) {
    return { ...pace, slowMs: undefined, streak: undefined, unheeded: UNHEEDED_REFUSALS };
  }
  const mostMs = isLone ? settings.retryDelay / 4 : refusal === 'busy' ? busyMostMs : settings.retryMaxDelay;
  const raisedMs = Math.min(mostMs, SLOWING * Math.max(slowMs, intervalMs));
  return { ...pace, slowMs: Math.max(LEAST_SLOW_MS, slowMs, raisedMs), streak: 0 };
}

/** The longer it goes well the faster the gap closes, so that scattered 503s do not add up to a standstill. */
export function eased(pace: HostPace): HostPace {
  const { slowMs = 0, streak = 0 } = pace;
  const easedMs = slowMs * (1 - Math.min(0.2, 0.015 * (streak + 1)));
  return easedMs < 2
    ? { ...pace, slowMs: undefined, streak: undefined }
    : { ...pace, slowMs: easedMs, streak: streak + 1 };
}
