import { gapMs, type HostPace, isFailing } from '../policy/pace.ts';
import type { HostState } from '../store/store.ts';
import { sumOf, type WorkerStatus } from './workers.ts';

/**
 * Why a host is not asked faster.
 *
 * - `retry-after`: it has asked for a pause
 * - `back-off`: it keeps failing, and is left alone for longer each time
 * - `slowed`: it has answered 429 or 503, and gets a gap between requests until it recovers
 * - `crawl-delay`: its robots.txt asks for a gap
 * - `delay`: the `delay` option sets a gap
 * - `host-limit`: it has as many requests at once as `hostConcurrency` allows
 */
export type WaitReason = 'retry-after' | 'back-off' | 'slowed' | 'crawl-delay' | 'delay' | 'host-limit';

/** A host that has work. */
export interface HostStatus {
  host: string;
  /** Its requests that are due, and that no worker has claimed. */
  queued: number;
  /** The requests that workers may have in flight there. */
  slots: number;
  /** The time until it may be asked again. */
  waitMs: number;
  /** The least time between two request starts. */
  gapMs: number;
  reason: WaitReason | null;
}

function restReason(pace: HostPace, waitMs: number, gap: number): WaitReason | undefined {
  // `rest` outlives its pause, so a wait that the gap explains is not put down to it.
  if (waitMs > gap + 1 && pace.rest) return pace.rest;
  return isFailing(pace) ? 'back-off' : undefined;
}

function gapReason({ crawlDelayMs, slowMs }: HostPace, gap: number): WaitReason {
  return gap === crawlDelayMs ? 'crawl-delay' : gap === slowMs ? 'slowed' : 'delay';
}

/** Says why each host waits. Those with the longest wait come first, and then those with the longest queue. */
export function explainHosts(hosts: HostState[], workers: WorkerStatus[], active: number): HostStatus[] {
  const delay = Math.max(0, ...workers.map(({ delayMs }) => delayMs));
  const limit = Math.min(...workers.map(({ hostConcurrency }) => hostConcurrency));
  const slotsAreFull = sumOf(workers, 'running') >= sumOf(hosts, 'slots');
  // Workers claim ahead, so a host's whole queue may be with them. The state does not say which host's.
  const isClaimedAhead = active > sumOf(hosts, 'slots') && (slotsAreFull || hosts.length === 1);
  return hosts
    .map(({ host, queued, slots, waitMs, pace: json = '{}' }): HostStatus => {
      const pace: HostPace = JSON.parse(json);
      const gap = gapMs(pace, { delay });
      const isAtLimit = slots >= limit && (queued > 0 || isClaimedAhead);
      // A gap holds nothing back where answers are so slow that the slots fill up all the same.
      const isSpaced = gap > 0 ? !(isAtLimit && slotsAreFull && slots > 1) : waitMs > 0;
      const reason =
        restReason(pace, waitMs, gap) ?? (isSpaced ? gapReason(pace, gap) : isAtLimit ? 'host-limit' : null);
      return { host, queued, slots, waitMs: Math.round(waitMs), gapMs: Math.round(gap), reason };
    })
    .sort((a, b) => pauseMs(b) - pauseMs(a) || b.queued - a.queued);
}

/** The wait between two spaced requests is left out, or hosts would change places at every look. */
function pauseMs({ waitMs, gapMs }: HostStatus): number {
  return waitMs > gapMs ? waitMs : 0;
}
