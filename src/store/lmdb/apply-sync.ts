import type { SyncCall, SyncReply } from '../sync.ts';
import { writeCookies } from './cookies.ts';
import { Granter } from './grants.ts';
import { endLease, isAlive, readLeases, writeLease } from './leases.ts';
import { applyOutcomes } from './outcomes.ts';
import { admitDue, admitHeld } from './queue.ts';
import type { Transaction } from './transaction.ts';

/** A worker that has been silent for longer is not left a share of a host that it might want. */
const HUNGRY_MS = 1000;

export function applySync(txn: Transaction, worker: string, call: SyncCall): SyncReply | undefined {
  const leases = readLeases(txn.tables);
  const own = leases.find((lease) => lease.worker.id === worker);
  if (!own) return undefined;

  const rivals = new Map<string, number>();
  for (const lease of leases) {
    if (lease === own) continue;
    if (isAlive(txn, lease, call.dead)) {
      rivals.set(lease.worker.id, txn.nowMs - lease.seenAtMs <= HUNGRY_MS ? lease.spare : 0);
    } else endLease(txn, lease, 'died');
  }

  applyOutcomes(txn, worker, call.outcomes);
  writeCookies(txn.tables, call.cookies);
  for (const [key, value] of call.notes) txn.tables.notes.putSync(key, value);
  const dueAtMs = admitDue(txn);
  const leftOver = admitHeld(txn);

  const granter = new Granter(txn, worker, own.hosts, call, rivals);
  for (const report of call.hosts) granter.answer(report);
  const { spare, crowded, nextAtMs } = granter.offer();
  writeLease(txn, {
    ...own,
    seenAtMs: txn.nowMs,
    hosts: [...granter.held],
    spare,
    alone: call.alone,
    report: call.report,
  });

  const times = [dueAtMs, nextAtMs, leftOver ? txn.nowMs : undefined].filter((atMs) => atMs !== undefined);
  const nextInMs = times.length > 0 ? Math.max(0, Math.min(...times) - txn.nowMs) : undefined;
  return { grants: granter.grants, crowded, nextInMs, counts: txn.ledger.counts, finished: txn.finished };
}
