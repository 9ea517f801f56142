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
  /** A URL that has worked. It tells a host that is down from a run of broken pages. */
  canary?: string;
  /** Failed tries at robots.txt, by origin. */
  robotsTries?: Record<string, number>;
  /** Why it was last told to rest. */
  rest?: 'retry-after' | 'back-off';
}

/** `limited` is a 429 and `busy` a 503. `down` is a gateway's error, or no response at all. */
export type Refusal = 'limited' | 'busy' | 'down';

type Settings = Pick<CrawlSettings, 'delay' | 'retries' | 'retryDelay' | 'retryMaxDelay'>;

export const MAX_RETRY_AFTER_MS = 3_600_000;
/** From here on one request at a time goes to the host, with a rest after each refusal. */
const STRIKES_TO_REST = 2;
/** From here on only the canary is asked for, so that no request loses a retry. */
const STRIKES_TO_PROBE = 4;
const LEAST_SLOW_MS = 20;
const SILENT_FAULTS = ['DNS', 'CONNECTION', 'CONNECT_TIMEOUT', 'IDLE_TIMEOUT'];

/** Whether a result speaks of the host being in trouble. */
export function refusalIn(result: Reply | CrawlError): Refusal | undefined {
  if (result instanceof CrawlError) {
    return result.status === undefined && SILENT_FAULTS.includes(result.code) ? 'down' : undefined;
  }
  const { status } = result;
  if (status < 429) return undefined;
  if (status === 429) return 'limited';
  if (status === 503) return 'busy';
  return status === 502 || status === 504 || (status >= 520 && status <= 524) ? 'down' : undefined;
}

export function gapMs({ crawlDelayMs = 0, slowMs = 0 }: HostPace, { delay }: Pick<Settings, 'delay'>): number {
  return Math.max(delay, crawlDelayMs, slowMs);
}

export function isFailing({ strikes = 0 }: HostPace): boolean {
  return strikes >= STRIKES_TO_REST;
}

/** The URL to ask for in place of a page of `origin`, while its host seems to be down. */
export function probeFor({ strikes = 0, canary }: HostPace, origin: string): string | undefined {
  return strikes >= STRIKES_TO_PROBE && canary?.startsWith(`${origin}/`) ? canary : undefined;
}

/** The pace after a response that is no refusal. It is the same object if nothing changes. */
export function afterAnswer(pace: HostPace): HostPace {
  const { strikes, restedMs: _, slowMs, streak = 0, ...kept } = pace;
  if (!strikes && !slowMs) return pace;
  const next: HostPace = strikes ? { ...kept, recoveries: (pace.recoveries ?? 0) + 1 } : kept;
  // The longer it goes well the faster the gap closes, so that scattered 503s do not add up to a standstill.
  const easedMs = (slowMs ?? 0) * (1 - Math.min(0.2, 0.01 * (streak + 1)));
  return easedMs < 2 ? next : { ...next, slowMs: easedMs, streak: streak + 1 };
}

export interface Strike {
  refusal: Refusal;
  /** The request has failed before, so the fault may well be the page's own. */
  repeated: boolean;
  /** The request cannot have reached the server. */
  unreached: boolean;
  /** The time between request starts at the rate so far. */
  intervalMs: number;
}

/** The pace after a refusal that is not part of an earlier burst, how long the host rests, and whether to give it up. */
export function afterRefusal(
  pace: HostPace,
  { refusal, repeated, unreached, intervalMs }: Strike,
  settings: Settings,
): { pace: HostPace; restMs: number; givenUp: boolean } {
  const { strikes: before = 0, restedMs = 0, slowMs = 0 } = pace;
  const strikes = repeated && !unreached ? Math.max(before, 1) : before + 1;
  const next: HostPace = { ...pace, strikes };
  if (before === 0 && (refusal === 'limited' || (refusal === 'busy' && !repeated))) {
    // A 503 is often one broken page, so it slows the host less far than a 429 does.
    const mostMs = refusal === 'busy' ? 4 * settings.retryDelay : settings.retryMaxDelay;
    next.slowMs = Math.min(mostMs, Math.max(LEAST_SLOW_MS, 1.5 * Math.max(slowMs, intervalMs)));
    next.streak = 0;
  }
  const patienceMs = Math.max(10_000, 200 * settings.retryDelay);
  const neverReached = unreached && pace.canary === undefined && strikes > settings.retries;
  if (neverReached || restedMs >= patienceMs) return { pace: next, restMs: 0, givenUp: true };
  if (strikes < STRIKES_TO_REST) return { pace: next, restMs: 0, givenUp: false };
  const backOffMs = Math.min(settings.retryDelay * 2 ** (strikes - STRIKES_TO_REST), settings.retryMaxDelay);
  const restMs = Math.min(Math.max(LEAST_SLOW_MS, backOffMs), patienceMs - restedMs);
  return { pace: { ...next, restedMs: restedMs + restMs, rest: 'back-off' }, restMs, givenUp: false };
}
