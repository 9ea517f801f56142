import { deadAmong } from '../engine/identity.ts';
import type { WorkerReport } from '../engine/reports.ts';
import type { WorkerState } from '../store/store.ts';

/** A worker whose lease holds, and whose process is not known to have ended. */
export interface WorkerStatus extends WorkerReport {
  /** Its machine's name, its process id and a random suffix. */
  id: string;
  pid: number;
  /** The time since it last called the state. Past its lease, the others take over its requests. */
  silentMs: number;
}

/** A worker calls several times a second. After this long, what it last said of its work is out of date. */
export const SILENT_MS = 3000;

export function liveWorkers(workers: WorkerState[]): WorkerStatus[] {
  const dead = deadAmong(workers);
  return workers
    .filter(({ id, silentMs, leaseMs, report }) => report !== '' && silentMs <= leaseMs && !dead.includes(id))
    .map(({ id, pid, silentMs, report }): WorkerStatus => {
      const worker = { id, pid, silentMs, ...JSON.parse(report) };
      return silentMs < SILENT_MS ? worker : { ...worker, rate: 0, running: 0 };
    })
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

export function sumOf<Key extends string>(items: Record<Key, number>[], key: Key): number {
  return items.reduce((sum, item) => sum + item[key], 0);
}
