import type { Grant, HostReport, SyncCall } from '../sync.ts';
import { readCookies } from './cookies.ts';
import { claim } from './queue.ts';
import type { Host, Transaction } from './transaction.ts';

/** A new turn gets this many jobs for each slot, so that the worker has time to ask for more. */
const JOBS_A_SLOT = 2;

/** Gives out turns on hosts to one worker, during one call. */
export class Granter {
  readonly grants: Grant[] = [];
  /** The hosts that the worker holds. */
  readonly held: Set<string>;
  readonly #txn: Transaction;
  readonly #worker: string;
  readonly #call: SyncCall;
  /** The unfilled room of the other workers, by id. */
  readonly #rivals: Map<string, number>;

  constructor(txn: Transaction, worker: string, held: string[], call: SyncCall, rivals: Map<string, number>) {
    this.held = new Set(held);
    this.#txn = txn;
    this.#worker = worker;
    this.#call = call;
    this.#rivals = rivals;
  }

  answer({ host: name, using, jobs, pace, restMs }: HostReport): void {
    if (!this.held.has(name)) return;
    const host = this.#txn.host(name);
    if (pace) host.pace = pace;
    if (restMs) host.restUntilMs = Math.max(host.restUntilMs, this.#txn.nowMs + Math.ceil(restMs));
    if (using > 0) {
      this.#grant(name, this.#share(host), using, jobs);
      return;
    }
    delete host.holders[this.#worker];
    host.room = true;
    // This puts it behind the hosts that wait.
    host.restUntilMs = Math.max(host.restUntilMs, this.#txn.nowMs);
    this.held.delete(name);
  }

  /** Begins turns on the hosts that have waited longest, while the worker has room. */
  offer(): { spare: number; crowded: boolean; nextAtMs?: number } {
    const txn = this.#txn;
    let { spare } = this.#call;
    txn.saveHosts();
    // Nothing writes to `ready` until the hosts are saved again.
    for (const [atMs, name] of txn.tables.ready.getKeys()) {
      if (txn.allowance === 0) break;
      if (atMs > txn.nowMs) return { spare, crowded: false, nextAtMs: atMs };
      if (this.held.has(name)) continue;
      const host = txn.host(name);
      if (spare <= 0) {
        if (Object.keys(host.holders).length === 0) return { spare: 0, crowded: true };
        continue;
      }
      const slots = this.#share(host);
      if (slots === 0) continue;
      const { jobs } = this.#grant(name, slots, 0, slots * JOBS_A_SLOT);
      this.held.add(name);
      spare -= Math.min(slots, jobs.length);
    }
    return { spare: Math.max(0, spare), crowded: false };
  }

  /** The worker's slots on a host: what the others cannot use, and at least an equal share, as far as that is free. */
  #share({ holders, pace }: Host): number {
    const { slots, hostSlots } = this.#call;
    let [taken, wanted, sharers] = [0, 0, 1];
    for (const [rival, spare] of this.#rivals) {
      const holding = holders[rival] ?? 0;
      taken += holding;
      wanted += holding + spare;
      if (holding + spare > 0) sharers++;
    }
    if (!pace?.shared) return taken > 0 ? 0 : Math.min(slots, hostSlots);
    const fair = Math.max(Math.ceil(hostSlots / sharers), hostSlots - wanted);
    return Math.max(0, Math.min(slots, fair, hostSlots - taken));
  }

  #grant(name: string, slots: number, using: number, wantedJobs: number): Grant {
    const txn = this.#txn;
    const host = txn.host(name);
    // Slots that are taken away stay counted until the worker reports that it has stopped using them.
    host.holders[this.#worker] = Math.max(slots, using);
    const holdings = Object.values(host.holders);
    host.room = holdings.reduce((sum, each) => sum + each) < this.#call.hostSlots;
    const waitMs = Math.max(0, host.restUntilMs - txn.nowMs);
    const grant = {
      host: name,
      slots,
      jobs: slots > 0 && waitMs === 0 ? claim(txn, this.#worker, name, wantedJobs) : [],
      sole: holdings.length === 1,
      waitMs,
      pace: host.pace?.data,
      cookies: readCookies(txn.tables, name),
    };
    this.grants.push(grant);
    return grant;
  }
}
