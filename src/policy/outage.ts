// What follows when a host refuses one request after another: rests, a probe of its canary, and at last giving it up.
import { eased, type HostPace, type PaceSettings, type Refusal, STRIKES_TO_REST, type Strike, slowed } from './pace.ts';

/** From here on the canary may be asked for in place of pages. */
const STRIKES_TO_PROBE = 4;
const RESTED_MS_TO_PROBE = 3000;
const VOUCHED_REFUSALS = 25;
const LEAST_REST_MS = 20;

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
export function isWaitingOut(pace: HostPace, refusal: Refusal, origin: string): boolean {
  // A port that has never answered is not down, whatever another port of its host has done.
  const hasAnswered = pace.canary?.startsWith(`${origin}/`) ?? pace.answered === true;
  return hasAnswered && !pace.vouched && pace.strikes !== undefined && isHostWide(pace, refusal);
}

function withoutStrikes({ strikes: _s, restedMs: _r, probing: _p, vouched: _v, ...pace }: HostPace): HostPace {
  return pace;
}

/** The pace after a page's response that is no refusal. It is the same object if nothing changes. */
export function afterAnswer(pace: HostPace): HostPace {
  const { slowMs = 0, recoveries = 0 } = pace;
  const wasRefusing = Boolean(pace.strikes || pace.vouched);
  if (!wasRefusing && slowMs === 0 && pace.answered) return pace;
  return eased({ ...withoutStrikes(pace), answered: true, recoveries: recoveries + Number(wasRefusing) });
}

/** The pace after the canary has answered: the host is up, so the refusals are the pages' own. */
export function afterProbe(pace: HostPace): HostPace {
  return { ...withoutStrikes(pace), vouched: VOUCHED_REFUSALS };
}

/** The pace after a refusal that is not part of an earlier burst, how long the host rests, and whether to give it up. */
export function afterRefusal(
  pace: HostPace,
  strike: Strike,
  settings: PaceSettings,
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
  const restMs = Math.min(Math.max(LEAST_REST_MS, backOffMs), patienceMs - restedMs);
  return goOn({ ...next, restedMs: restedMs + restMs }, restMs);
}
