import type { ErrorCode } from '../errors.ts';

/** A request that has failed for good. */
export interface Failure {
  url: string;
  /** Where its redirects ended, if it had any. */
  finalUrl?: string;
  error: ErrorCode;
  message: string;
  status: number | null;
  attempts: number;
  referrer: string | null;
  route: string;
}

/** A failure as the state keeps it. */
export interface FailureReport extends Failure {
  isStart: boolean;
  /** What a plain crawl's output says about it, as JSON. */
  record?: string;
}

/** A stored failure or skip, without what only the crawl needs. */
export function published<Entry extends Failure | Skip>(report: string): Entry {
  const { isStart: _isStart, record: _record, ...entry } = JSON.parse(report);
  return entry;
}

export type SkipReason = 'robots' | 'scope' | 'excluded' | 'duplicate' | 'type' | 'repeating-path' | 'long-url';

/** A request that was left out on purpose. */
export interface Skip {
  url: string;
  /** Where its redirects ended, if it had any. */
  finalUrl?: string;
  reason: SkipReason;
  message: string;
  referrer: string | null;
  route: string;
}

/** A skip as the state keeps it. */
export interface SkipReport extends Skip {
  isStart: boolean;
}

/** One hop on the wire. */
export interface Attempt {
  worker: string;
  method: string;
  url: string;
  /** From 1. */
  attempt: number;
  status?: number;
  error?: ErrorCode;
  tookMs: number;
}

/** What a worker tells `status` about itself. */
export interface WorkerReport {
  /** Requests that ended in a second, lately. */
  rate: number;
  running: number;
  concurrency: number;
  hostConcurrency: number;
  delayMs: number;
  /** It waits for whoever reads the records. */
  awaitsReader: boolean;
}
