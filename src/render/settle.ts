import { sleep } from '../fetch/abort.ts';
import type { Traffic } from './traffic.ts';

/** How long after its last request a page may hold things up with timers and growth alone, as a ticker would for ever. */
const RESTLESS_LIMIT_MS = 5000;
/** How long a page that is still empty is given, while it has a timer or a poll that may yet fill it. */
const UNFILLED_LIMIT_MS = 10_000;
/** How long a page that is not ready is watched with no timer and no request, in case something unseen is under way. */
const LIFELESS_LIMIT_MS = 1500;
/** How long a request is waited for on a page that has its content, without `waitFor` and with it. */
const REQUEST_PATIENCE_MS = 10_000;
const MATCHED_PATIENCE_MS = 2000;
const CALM_LOOKS = 2;
const BUSY_PAUSE_MS = 10;
const UNREADY_PAUSE_MS = 100;

/** What probe.js sees, a frame later. */
export interface Look {
  isLoaded: boolean;
  /** Grows whenever elements or text change. */
  changes: number;
  /** The most that the DOM has held. */
  peakSize: number;
  hasTimers: boolean;
  /** One of them is short, and not a poll or an animation. */
  awaitsTimer: boolean;
}

interface Watched {
  traffic: Traffic;
  signal: AbortSignal;
  /** The page's. No wait that may be in vain takes more than half of it. */
  timeoutMs: number;
  /** `isReady` is the user's `waitFor`, and not our guess. */
  isDemanded: boolean;
  look(): Promise<Look>;
  read(): Promise<string>;
  isReady(html: string): boolean;
}

interface Settled {
  html: string;
  /** False if the page has stopped without getting ready. */
  isReady: boolean;
}

/** Waits until the page is ready and has come to rest, or will plainly get no further. The signal ends the wait. */
export async function settle(watched: Watched): Promise<Settled> {
  const { traffic, signal, timeoutMs, isDemanded, look, read, isReady } = watched;
  const fitting = (limitMs: number): number => Math.min(limitMs, timeoutMs / 2);
  const patienceMs = fitting(isDemanded ? MATCHED_PATIENCE_MS : REQUEST_PATIENCE_MS);
  let last: (Settled & { changes: number }) | undefined;
  let [events, peakSize, calmLooks] = [-1, 0, 0];
  let [trafficAtMs, lifeAtMs] = [0, 0];
  for (;;) {
    const seen = await look();
    const nowMs = performance.now();
    const hasTraffic = traffic.events !== events || traffic.isAwaited(patienceMs);
    if (hasTraffic) trafficAtMs = nowMs;
    if (hasTraffic || seen.hasTimers || !traffic.isSilent || seen.changes !== last?.changes) lifeAtMs = nowMs;
    const isRestless = !seen.isLoaded || seen.awaitsTimer || seen.peakSize > peakSize;
    const isCalm = !hasTraffic && (!isRestless || nowMs - trafficAtMs > fitting(RESTLESS_LIMIT_MS));
    [events, peakSize, calmLooks] = [traffic.events, seen.peakSize, isCalm ? calmLooks + 1 : 0];
    if (calmLooks < CALM_LOOKS) {
      if (seen.awaitsTimer || !traffic.isSilent) await sleep(BUSY_PAUSE_MS, signal);
      continue;
    }
    // A selector may also turn on an attribute, whose changes are not counted.
    if (isDemanded || last?.changes !== seen.changes) {
      const html = await read();
      last = { html, changes: seen.changes, isReady: html !== last?.html && isReady(html) };
    }
    const isLifeless = nowMs - lifeAtMs > fitting(LIFELESS_LIMIT_MS);
    const isOverdue = nowMs - trafficAtMs > fitting(UNFILLED_LIMIT_MS) && !traffic.isAwaited(Number.POSITIVE_INFINITY);
    if (last.isReady || isLifeless || (isOverdue && !isDemanded)) return last;
    await sleep(UNREADY_PAUSE_MS, signal);
  }
}
