import { CrawlError } from '../errors.ts';
import type { Reply } from '../fetch/hop.ts';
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

type Settings = Pick<CrawlSettings, 'delay' | 'retries' | 'retryDelay' | 'retryMaxDelay'>;

export const MAX_RETRY_AFTER_MS = 3_600_000;
/** From here on one request at a time goes to the host, with a rest after each refusal. */
const STRIKES_TO_REST = 2;
/** From here on the canary may be asked for in place of pages. */
const STRIKES_TO_PROBE = 4;
const RESTED_MS_TO_PROBE = 3000;
const VOUCHED_REFUSALS = 25;
const UNHEEDED_REFUSALS = 200;
const LEAST_BUSY_MOST_MS = 400;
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

export function isThrottle(refusal: Refusal): boolean {
  return refusal === 'limited' || refusal === 'busy';
}

export function gapMs({ crawlDelayMs = 0, slowMs = 0 }: HostPace, { delay }: Pick<Settings, 'delay'>): number {
  return Math.max(delay, crawlDelayMs, slowMs);
}

export function isFailing({ strikes = 0 }: HostPace): boolean {
  return strikes >= STRIKES_TO_REST;
}

/** The URL to ask for in place of a page of `origin`, while it is in doubt whether its host is up. */
export function probeFor({ probing, canary }: HostPace, origin: string): string | undefined {
  return probing && canary?.startsWith(`${origin}/`) ? canary : undefined;
}

/** Other refusals may be one page's own, until several requests have met them or the host has got over a 503 before. */
function isHostWide({ strikes = 0, recoveries = 0 }: HostPace, refusal: Refusal): boolean {
  if (refusal === 'limited' || refusal === 'unreached' || strikes >= STRIKES_TO_REST) return true;
  return refusal === 'busy' && recoveries > 0;
}

/** Whether the host's rests may yet outlast what has refused a request, so that it should cost the request nothing. */
export function isWaitingOut(pace: HostPace, refusal: Refusal): boolean {
  return pace.answered === true && !pace.vouched && pace.strikes !== undefined && isHostWide(pace, refusal);
}

function withoutStrikes({ strikes: _s, restedMs: _r, probing: _p, vouched: _v, ...pace }: HostPace): HostPace {
  return pace;
}

/** The pace after a page's response that is no refusal. It is the same object if nothing changes. */
export function afterAnswer(pace: HostPace): HostPace {
  const { slowMs = 0, streak = 0, recoveries = 0 } = pace;
  const wasRefusing = Boolean(pace.strikes || pace.vouched);
  if (!wasRefusing && slowMs === 0 && pace.answered) return pace;
  const next = { ...withoutStrikes(pace), answered: true, recoveries: recoveries + Number(wasRefusing) };
  // The longer it goes well the faster the gap closes, so that scattered 503s do not add up to a standstill.
  const easedMs = slowMs * (1 - Math.min(0.2, 0.015 * (streak + 1)));
  return easedMs < 2
    ? { ...next, slowMs: undefined, streak: undefined }
    : { ...next, slowMs: easedMs, streak: streak + 1 };
}

/** The pace after the canary has answered: the host is up, so the refusals are the pages' own. */
export function afterProbe(pace: HostPace): HostPace {
  return { ...withoutStrikes(pace), vouched: VOUCHED_REFUSALS };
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
function slowed(pace: HostPace, { refusal, attempt, intervalMs }: Strike, settings: Settings): HostPace {
  const { strikes = 0, slowMs = 0, streak = Number.POSITIVE_INFINITY, unheeded = 0 } = pace;
  if (!isThrottle(refusal) || strikes >= STRIKES_TO_REST || attempt > (refusal === 'busy' ? 1 : 3)) return pace;
  if (refusal === 'busy' && unheeded > 0) return { ...pace, unheeded: unheeded - 1 };
  const isLone = strikes === 0 && streak >= 2;
  const busyMostMs = Math.max(LEAST_BUSY_MOST_MS, settings.retryDelay);
  // 503s that go on between answers at this gap do not come from the rate.
  if (refusal === 'busy' && strikes === 0 && slowMs > 0.9 * busyMostMs) {
    return { ...pace, slowMs: undefined, streak: undefined, unheeded: UNHEEDED_REFUSALS };
  }
  const mostMs = isLone ? settings.retryDelay / 4 : refusal === 'busy' ? busyMostMs : settings.retryMaxDelay;
  const raisedMs = Math.min(mostMs, SLOWING * Math.max(slowMs, intervalMs));
  return { ...pace, slowMs: Math.max(LEAST_SLOW_MS, slowMs, raisedMs), streak: 0 };
}

/** The pace after a refusal that is not part of an earlier burst, how long the host rests, and whether to give it up. */
export function afterRefusal(
  pace: HostPace,
  strike: Strike,
  settings: Settings,
): { pace: HostPace; restMs: number; givenUp: boolean } {
  const goOn = (next: HostPace, restMs = 0) => ({ pace: next, restMs, givenUp: false });
  const { strikes: before = 0, restedMs = 0, vouched = 0, canary } = pace;
  const { refusal, attempt } = strike;
  if (vouched > 1) return goOn({ ...pace, vouched: vouched - 1 });
  if (vouched === 1) return goOn({ ...withoutStrikes(pace), strikes: STRIKES_TO_REST, probing: true });

  const strikes = attempt === 1 || isHostWide(pace, refusal) ? before + 1 : Math.max(before, 1);
  const next: HostPace = { ...(strikes > before ? slowed(pace, strike, settings) : pace), strikes };
  const patienceMs = Math.max(10_000, 200 * settings.retryDelay);
  const isSpent = restedMs >= patienceMs;
  // A rate limit or a short outage may spare the canary, so it is not asked at once, and after a 429 only at the end.
  const isLasting = strikes >= STRIKES_TO_PROBE && (restedMs >= RESTED_MS_TO_PROBE || attempt >= STRIKES_TO_PROBE);
  if (canary && (refusal === 'limited' ? isSpent : isLasting)) next.probing = true;
  const neverReached = refusal === 'unreached' && !pace.answered && strikes > settings.retries;
  if (neverReached || (isSpent && (pace.probing || !canary))) {
    // Whoever comes next, as after `antcrawl retry`, begins with full patience.
    return { pace: withoutStrikes(next), restMs: 0, givenUp: true };
  }
  if (strikes < STRIKES_TO_REST) return goOn(next);
  const backOffMs = Math.min(settings.retryDelay * 2 ** (strikes - STRIKES_TO_REST), settings.retryMaxDelay);
  const restMs = Math.min(Math.max(LEAST_SLOW_MS, backOffMs), patienceMs - restedMs);
  return goOn({ ...next, restedMs: restedMs + restMs }, restMs);
}
