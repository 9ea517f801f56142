import type { Counts } from '../store/counts.ts';
import type { HostStatus, WaitReason } from './hosts.ts';
import { SILENT_MS, sumOf, type WorkerStatus } from './workers.ts';

/** What holds a running crawl back. */
export type Bottleneck =
  /** `host` has the longest queue of the `hosts` that wait for this reason. */
  | { cause: WaitReason; host: HostStatus; hosts: number }
  /** The workers have as many requests at once as `concurrency` allows, which is `limit` for all of them together. */
  | { cause: 'concurrency'; limit: number }
  /** Whoever reads the records takes them more slowly than they come. */
  | { cause: 'reader' }
  /** What is left is held by a worker that no longer calls, until its lease ends. */
  | { cause: 'silent-worker'; worker: WorkerStatus }
  /** All that is left are requests that wait for their next attempt. */
  | { cause: 'retries' };

/** A worker reports just after requests have ended, so a busy one is seldom seen quite full. */
const FULL_SHARE = 0.9;

function slowestHosts(hosts: HostStatus[]): Bottleneck | null {
  const [host] = hosts.filter(({ reason }) => reason).sort((a, b) => b.queued - a.queued);
  if (!host?.reason) return null;
  return { cause: host.reason, host, hosts: hosts.filter(({ reason }) => reason === host.reason).length };
}

export function findBottleneck(counts: Counts, workers: WorkerStatus[], hosts: HostStatus[]): Bottleneck | null {
  if (workers.length === 0) return null;
  if (workers.some(({ awaitsReader }) => awaitsReader)) return { cause: 'reader' };
  const [running, limit] = [sumOf(workers, 'running'), sumOf(workers, 'concurrency')];
  const silent = workers.find(({ silentMs }) => silentMs >= SILENT_MS);
  if (silent && running === 0 && counts.active) return { cause: 'silent-worker', worker: silent };
  const unhindered = hosts.filter(({ reason, queued }) => queued > 0 && (!reason || reason === 'host-limit'));
  const isFull = running >= FULL_SHARE * limit || sumOf(unhindered, 'slots') >= limit;
  const slowest = slowestHosts(hosts);
  const hasMore = slowest ? unhindered.length > 0 : (counts.queued ?? 0) + (counts.active ?? 0) > limit;
  if (isFull && hasMore) return { cause: 'concurrency', limit };
  if (hosts.length === 0 && counts.queued && !counts.active) return { cause: 'retries' };
  return slowest;
}
