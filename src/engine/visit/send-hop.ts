import { CrawlError } from '../../errors.ts';
import { type CrawlHop, type CrawlReply, type CrawlTransport, isHopFault } from '../crawl-hop.ts';
import type { Lane } from '../lanes/lane.ts';
import type { Attempt } from '../reports.ts';

export interface Sent {
  result: CrawlReply | CrawlError;
  /** The host has refused for so long that the rest of this origin's queue should fail without being tried. */
  givenUp: boolean;
}

/** Sends a hop whose start the lane's pacer has granted, and lets the pacer learn from it. */
export type SendHop = (lane: Lane, hop: CrawlHop) => Promise<Sent>;

export function hopSender(transport: CrawlTransport, onAttempt?: (attempt: Omit<Attempt, 'worker'>) => void): SendHop {
  return async ({ pacer }, hop) => {
    const { url, method, attempt } = hop;
    const startedAtMs = performance.now();
    hop.beforeResend = async () => {
      await pacer.start(Number.POSITIVE_INFINITY);
    };
    let result: CrawlReply | CrawlError;
    try {
      result = await transport(hop);
    } catch (error) {
      if (!isHopFault(error)) throw error;
      result = error;
    }
    if (onAttempt) {
      const error = result instanceof CrawlError ? result.code : undefined;
      onAttempt({ method, url, attempt, status: result.status, error, tookMs: performance.now() - startedAtMs });
    }
    const isReplayed = !(result instanceof CrawlError) && result.replayed;
    if (isReplayed) pacer.unstart();
    if (isReplayed || hop.purpose === 'robots') return { result, givenUp: false };
    return { result, givenUp: pacer.observe(hop, result, startedAtMs) };
  };
}
