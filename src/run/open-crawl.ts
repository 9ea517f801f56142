import { deadAmong } from '../engine/identity.ts';
import { hostOf } from '../engine/job.ts';
import type { Plan } from '../recipe/plan.ts';
import { isInUse } from '../store/faults.ts';
import { openStore, type StoreAddress } from '../store/open-store.ts';
import type { Snapshot, Store } from '../store/store.ts';
import { fingerprintOf } from './fingerprint.ts';
import { claimFolder } from './home.ts';
import { seed } from './seed.ts';
import { openStartList, type StartList } from './start-list.ts';

export interface OpenCrawl {
  store: Store;
  /** How another reader or worker gets to the same crawl. */
  address: StoreAddress;
  /** The crawl as this run found it, once it was seeded. */
  before: Snapshot;
}

export interface OpenOptions extends Required<Pick<StoreAddress, 'onWait' | 'signal'>> {
  notice(message: string): void;
}

/** Also shows a list that cannot be read, before any state is touched. */
async function firstHost(list: StartList): Promise<string> {
  for await (const [first] of list.batches()) if (first) return first.invalid ? 'list' : hostOf(first.ask.url);
  return 'list';
}

/** A crawl without `--state` is over once its output has been written, and the same command begins it anew. */
async function discardIfDue(store: Store, { state, fresh }: Plan['settings']): Promise<void> {
  const { finished, info, workers } = await store.snapshot();
  if (!fresh && !(state === undefined && finished && info.delivered)) return;
  try {
    await store.discard(deadAmong(workers));
  } catch (error) {
    if (fresh || !isInUse(error)) throw error;
  }
}

async function prepare(
  store: Store,
  plan: Plan,
  list: StartList,
  fingerprint: string,
  options: OpenOptions,
): Promise<Snapshot> {
  const { settings } = plan;
  await discardIfDue(store, settings);
  await store.update({ maxPages: settings.maxPages });
  const { finished, info, counts } = await store.snapshot();
  if (info.fingerprint !== undefined && info.fingerprint !== fingerprint) {
    options.notice(
      `The start URLs, routes or options have changed since the crawl in ${store.place} was last run. What it has done is kept; --fresh begins anew.`,
    );
  }
  if (finished) {
    if (settings.state) options.notice(`The crawl in ${store.place} is already finished. --fresh begins it anew.`);
    return store.snapshot();
  }
  if (counts.done) options.notice(`Going on with the crawl in ${store.place}: ${counts.done} done so far.`);
  await store.update({ fingerprint, delivered: undefined });
  const listed = info.seeded === fingerprint ? undefined : await seed(store, list, settings, options.signal);
  if (listed !== undefined) await store.update({ seeded: fingerprint });
  const seeded = await store.snapshot();
  const repeats = (listed ?? 0) - (seeded.counts.added ?? 0);
  if (repeats > 0)
    options.notice(`Start URLs that repeat an earlier one are left out, with their columns: ${repeats}.`);
  return seeded;
}

/** Opens the plan's state, begins or resumes the crawl there, and queues its start requests. */
export async function openCrawl(plan: Plan, options: OpenOptions): Promise<OpenCrawl> {
  const list = await openStartList(plan);
  try {
    const fingerprint = fingerprintOf(plan, list.digest);
    const host = await firstHost(list);
    const name = plan.settings.name ?? plan.name ?? host;
    const address = { state: plan.settings.state ?? claimFolder(name, fingerprint), name, create: false };
    const store = await openStore({ ...address, create: true, onWait: options.onWait, signal: options.signal });
    try {
      return { store, address, before: await prepare(store, plan, list, fingerprint, options) };
    } catch (error) {
      await store.close();
      throw error;
    }
  } finally {
    await list.close();
  }
}
