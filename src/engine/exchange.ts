import { CrawlError } from '../errors.ts';
import type { Hop, Reply, Transport } from '../fetch/hop.ts';
import type { Lane } from './lane.ts';
import type { Attempt } from './reports.ts';

export interface Exchanged {
  result: Reply | CrawlError;
  /** The host has refused for so long that the rest of this origin's queue should fail without being tried. */
  givenUp: boolean;
}

/** Sends a hop whose start the lane's pacer has granted, and lets the pacer learn from it. */
export type Exchange = (lane: Lane, hop: Hop, attempt: number, purpose: 'page' | 'aside') => Promise<Exchanged>;

/** A longer URL is not worth keeping with the host. */
const MAX_CANARY_LENGTH = 500;

export function createExchange(transport: Transport, onAttempt?: (attempt: Omit<Attempt, 'worker'>) => void): Exchange {
  return async ({ pacer }, hop, attempt, purpose) => {
    const { url, method } = hop;
    const startedAtMs = performance.now();
    hop.beforeResend = async () => {
      await pacer.start(Number.POSITIVE_INFINITY);
    };
    let result: Reply | CrawlError;
    try {
      result = await transport(hop);
    } catch (error) {
      if (!(error instanceof CrawlError) || error.code === 'STATE') throw error;
      result = error;
    }
    if (onAttempt) {
      const error = result instanceof CrawlError ? result.code : undefined;
      onAttempt({ method, url, attempt, status: result.status, error, tookMs: performance.now() - startedAtMs });
    }
    if (purpose === 'aside') return { result, givenUp: false };
    const canary = method === 'GET' && url.length <= MAX_CANARY_LENGTH ? url : undefined;
    return { result, givenUp: pacer.observe({ result, startedAtMs, repeated: attempt > 1, canary }) };
  };
}
