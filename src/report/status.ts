import type { Counts } from '../store/counts.ts';
import type { Store } from '../store/store.ts';
import { type Bottleneck, findBottleneck } from './bottleneck.ts';
import { explainHosts, type HostStatus } from './hosts.ts';
import { countsUnder, type Totals, totalsOf } from './totals.ts';
import { liveWorkers, sumOf, type WorkerStatus } from './workers.ts';

/** The requests of one route, and their records. */
export interface RouteStatus {
  /** Queued or active. */
  pending: number;
  done: number;
  failed: number;
  skipped: number;
  records: number;
}

/** How a crawl stands, over all of its runs and workers. */
export interface Status extends Totals {
  /** Where the state is, without any password. */
  state: string;
  /** Nothing is left to do, or `maxPages` is reached. */
  finished: boolean;
  /** It is not finished, and no worker is on it. */
  unattended: boolean;
  /** Requests that ended in a second, lately. */
  rate: number;
  routes: Record<string, RouteStatus>;
  workers: WorkerStatus[];
  /** Up to 250 hosts with work: those that workers are on, and those whose turn comes next. */
  hosts: HostStatus[];
  bottleneck: Bottleneck | null;
}

const MOST_HOSTS = 250;

function routesOf(counts: Counts): Record<string, RouteStatus> {
  const routes = Object.entries(countsUnder(counts, 'added')).map(([route, added]): [string, RouteStatus] => {
    const count = (name: string): number => counts[`${name}:${route}`] ?? 0;
    const [done, failed, skipped] = [count('done'), count('failed'), count('skipped')];
    return [route, { pending: added - done - failed - skipped, done, failed, skipped, records: count('records') }];
  });
  return Object.fromEntries(routes);
}

/** It reads counters and a bounded number of hosts, so its time does not depend on the size of the crawl. */
export async function readStatus(store: Store): Promise<Status> {
  const [snapshot, hostStates] = await Promise.all([store.snapshot(), store.hosts(MOST_HOSTS)]);
  const { counts, finished } = snapshot;
  const workers = liveWorkers(snapshot.workers);
  const hosts = finished ? [] : explainHosts(hostStates, workers, counts.active ?? 0);
  return {
    state: store.place,
    finished,
    unattended: !finished && workers.length === 0,
    ...totalsOf(counts),
    rate: finished ? 0 : Math.round(100 * sumOf(workers, 'rate')) / 100,
    routes: routesOf(counts),
    workers,
    hosts,
    bottleneck: finished ? null : findBottleneck(counts, workers, hosts),
  };
}
