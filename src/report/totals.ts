import type { Counts } from '../store/counts.ts';

/** A crawl in numbers, over all of its runs and workers. Every request is in exactly one of the first five. */
export interface Totals {
  queued: number;
  /** Claimed by a worker. */
  active: number;
  done: number;
  failed: number;
  skipped: number;
  /** Without those that a plain crawl makes of its failures. */
  records: number;
  /** Of the pages that are done, decompressed. */
  bytes: number;
  failuresByCode: Record<string, number>;
  skipsByReason: Record<string, number>;
}

/** The counts named `prefix:NAME` by name, largest first, without the zeros. */
export function countsUnder(counts: Counts, prefix: string): Record<string, number> {
  const entries = Object.entries(counts).filter(([name, count]) => count > 0 && name.startsWith(`${prefix}:`));
  entries.sort(([, a], [, b]) => b - a);
  return Object.fromEntries(entries.map(([name, count]) => [name.slice(prefix.length + 1), count]));
}

export function totalsOf(counts: Counts): Totals {
  const { queued = 0, held = 0, active = 0, done = 0, failed = 0, skipped = 0, records = 0, bytes = 0 } = counts;
  const [failuresByCode, skipsByReason] = [countsUnder(counts, 'code'), countsUnder(counts, 'reason')];
  return { queued: queued + held, active, done, failed, skipped, records, bytes, failuresByCode, skipsByReason };
}
