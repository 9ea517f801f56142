import type { Plan } from '../recipe/plan.ts';
import type { Store } from '../store/store.ts';
import type { Job, Outcome, StoredCookie, SyncCall, SyncReply } from '../store/sync.ts';
import type { CrawlTransport, Piece } from './crawl-hop.ts';
import { Dispatcher } from './lanes/dispatcher.ts';
import { Lane, type Situation } from './lanes/lane.ts';
import type { Attempt } from './reports.ts';
import { Territory } from './territory.ts';
import { Finder } from './visit/finder.ts';
import { Origins } from './visit/origins.ts';
import { settingsByRequest } from './visit/request-settings.ts';
import { hopSender } from './visit/send-hop.ts';
import { Visit, type VisitTools } from './visit/visit.ts';

export interface ShiftOptions {
  worker: string;
  plan: Plan;
  store: Store;
  transport: CrawlTransport;
  mayStart(): boolean;
  /** Asks for a call to the store: `now` because nothing else is going on, `soon` because a slot is idle, or in `time`. */
  wantSync(when: 'now' | 'soon' | 'time'): void;
  onAttempt?(attempt: Omit<Attempt, 'worker'>): void;
  /** A visit met a fault that must end the worker. */
  onFault(error: unknown): void;
}

/** Hosts are claimed for a little more than the concurrency, so that a freed slot need not wait for the store. */
const OVERBOOKING = 1.25;

/** What a worker holds under one lease: its lanes, its visits, and the outcomes that await their commit. */
export class Shift {
  readonly #options: ShiftOptions;
  readonly #tools: VisitTools;
  readonly #dispatcher: Dispatcher;
  readonly #lanes = new Map<string, Lane>();
  #outcomes: Outcome[] = [];
  #cookies: StoredCookie[] = [];
  #notes: SyncCall['notes'] = [];
  #pieces: Piece[] = [];
  #joined = 0;

  constructor(options: ShiftOptions) {
    const { plan, store, transport, mayStart, onAttempt } = options;
    const { settings } = plan;
    this.#options = options;
    const territory = new Territory(store, settings);
    const sendHop = hopSender(transport, onAttempt);
    const origins = new Origins({
      store,
      territory,
      sendHop,
      settings,
      note: (note) => this.#notes.push(note),
      attach: (...pieces) => void this.#pieces.push(...pieces),
    });
    const finder = new Finder(territory, settings);
    this.#tools = { plan, territory, sendHop, origins, finder, settingsFor: settingsByRequest(plan) };
    this.#dispatcher = new Dispatcher({
      concurrency: settings.concurrency,
      run: (lane, job) => this.#visit(lane, job),
      mayStart,
      onIdle: () => options.wantSync(this.running === 0 ? 'now' : 'soon'),
    });
  }

  get worker(): string {
    return this.#options.worker;
  }

  get running(): number {
    return this.#dispatcher.running;
  }

  get holdsHosts(): boolean {
    return this.#lanes.size > 0;
  }

  /** Takes everything that the next call carries. */
  nextCall(situation: Situation): Omit<SyncCall, 'dead' | 'report'> & { pieces: Piece[] } {
    const { concurrency, hostConcurrency } = this.#options.plan.settings;
    const call = { outcomes: this.#outcomes, cookies: this.#cookies, notes: this.#notes, pieces: this.#pieces };
    [this.#outcomes, this.#cookies, this.#notes, this.#pieces] = [[], [], [], []];
    const hosts: SyncCall['hosts'] = [];
    // While hosts wait, each lane counts as one request, so that a few slow hosts cannot keep the rest out.
    // Only when there are more hosts than that do they take turns.
    const forLanes = { ...situation, crowded: situation.crowded && this.#lanes.size >= concurrency };
    let demand = 0;
    for (const lane of this.#lanes.values()) {
      const { report, released = [] } = lane.report(forLanes) ?? {};
      for (const job of released) call.outcomes.push({ kind: 'released', job });
      if (report) hosts.push(report);
      if (report?.using === 0) this.#lanes.delete(lane.host);
      else demand += situation.crowded ? Math.min(1, lane.demand) : lane.demand;
    }
    return {
      ...call,
      hosts,
      spare: situation.halted ? 0 : Math.max(0, Math.ceil(concurrency * OVERBOOKING) - demand),
      slots: Math.min(concurrency, hostConcurrency),
      hostSlots: hostConcurrency,
      alone: this.#dispatcher.announce(),
    };
  }

  accept({ grants, crowded, counts: { joined = 0 } }: SyncReply): void {
    if (joined !== this.#joined) {
      this.#joined = joined;
      this.#tools.territory.forgetOutside();
      this.#tools.finder.forgetLinks();
    }
    this.#dispatcher.resume();
    for (const grant of grants) {
      const lane = this.#lanes.get(grant.host) ?? this.#open(grant.host);
      lane.accept(grant);
      this.#dispatcher.offer(lane);
      if (grant.slots === 0 && lane.running === 0) this.#options.wantSync('soon');
    }
    if (crowded && this.#lanes.size < this.#options.plan.settings.concurrency) this.#options.wantSync('time');
  }

  #open(host: string): Lane {
    const lane = new Lane(host, this.#options.plan.settings, (urgent) => {
      if (urgent) this.#options.wantSync('soon');
      else this.#dispatcher.offer(lane);
    });
    this.#lanes.set(host, lane);
    return lane;
  }

  async #visit(lane: Lane, job: Job): Promise<void> {
    try {
      const visit = new Visit(job, lane, this.#tools);
      const outcome = await visit.run();
      this.#outcomes.push(outcome);
      if (visit.cookies.length > 0) this.#cookies.push(...lane.cookies.end(visit.cookies));
      if (visit.notes.length > 0) this.#notes.push(...visit.notes);
      if (visit.pieces.length > 0) this.#pieces.push(...visit.pieces);
      if (outcome.kind === 'done' && lane.isOutrankedBy(outcome.found)) lane.yield();
      this.#options.wantSync('time');
    } catch (error) {
      this.#options.onFault(error);
    }
  }
}
