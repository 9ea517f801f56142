import type { WorkerInfo } from '../store.ts';
import { CRASHES_TO_RUN_ALONE } from '../sync.ts';
import { claimedBy, enqueue, release, unclaim } from './queue.ts';
import type { Tables } from './tables.ts';
import type { Transaction } from './transaction.ts';

export interface Lease {
  worker: WorkerInfo;
  seenAtMs: number;
  hosts: string[];
  /** The room that its last call left unfilled. */
  spare: number;
  alone?: string;
  report: string;
}

export function readLeases(tables: Tables): Lease[] {
  return [...tables.workers.getRange()].map(({ value }) => JSON.parse(value));
}

export function writeLease({ tables }: Transaction, lease: Lease): void {
  tables.workers.putSync(lease.worker.id, JSON.stringify(lease));
}

export function isAlive({ nowMs }: Transaction, { worker, seenAtMs }: Lease, dead: string[]): boolean {
  return nowMs - seenAtMs <= worker.leaseMs && !dead.includes(worker.id);
}

/** Ends a lease, and gives back its jobs and slots. */
export function endLease(txn: Transaction, { worker, hosts, alone }: Lease, how: 'left' | 'died'): void {
  for (const job of claimedBy(txn, worker.id)) {
    if (how === 'left') {
      release(txn, worker.id, job.id);
      continue;
    }
    unclaim(txn, worker.id, job.id);
    const suspected = job.crashes < CRASHES_TO_RUN_ALONE || job.id === alone;
    // At the back, so that a job is seldom in flight at two crashes in a row by chance.
    enqueue(txn, { ...job, crashes: job.crashes + Number(suspected) });
  }
  for (const name of hosts) {
    const host = txn.host(name);
    delete host.holders[worker.id];
    host.room = true;
    // Its last request may have started just now.
    host.restUntilMs = Math.max(host.restUntilMs, txn.nowMs + (host.pace?.gapMs ?? 0));
  }
  txn.tables.workers.removeSync(worker.id);
}
