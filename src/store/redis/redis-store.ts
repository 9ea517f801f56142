import { countOutcome } from '../count-outcome.ts';
import { inUse } from '../faults.ts';
import { jobToLine } from '../job-line.ts';
import type { Logged } from '../logs.ts';
import type { CrawlInfo, HostState, LogEntry, Session, Snapshot, Store, WorkerInfo } from '../store.ts';
import type { Job, Note } from '../sync.ts';
import { parseCounts } from './core.ts';
import type { Crawl } from './crawl.ts';
import type { Home } from './home.ts';
import { coreKey } from './keys.ts';
import { RedisSession } from './redis-session.ts';
import { type LuaList, listOf } from './scripts.ts';
import type { Batch } from './shards.ts';

const RETRY_BATCH = 1000;

/** A crawl in a Redis or a Redis Cluster, which any number of machines can share. */
export class RedisStore implements Store {
  readonly place: string;
  readonly #home: Home;
  #crawl: Crawl;

  constructor(home: Home, crawl: Crawl) {
    this.place = home.link.place;
    this.#home = home;
    this.#crawl = crawl;
  }

  async update(changes: Partial<CrawlInfo>): Promise<void> {
    const entries = Object.entries(changes).map(([name, value]) => ({ name, json: JSON.stringify(value) }));
    await this.#crawl.core.run('update', { changes: entries });
  }

  async seed(jobs: Job[], notes: Note[]): Promise<void> {
    await this.#crawl.settle(await this.#crawl.core.run<LuaList<Batch>>('seed', { jobs: jobs.map(jobToLine), notes }));
  }

  async join(worker: WorkerInfo): Promise<Session> {
    const session = new RedisSession(this.#crawl);
    await session.join(worker);
    return session;
  }

  async notes(keys: string[]): Promise<(string | undefined)[]> {
    if (keys.length === 0) return [];
    const values = await this.#home.link.run((client) => client.hmget(coreKey(this.#home.name, 'notes'), ...keys));
    return values.map((value) => value ?? undefined);
  }

  async records(after: number): Promise<string[]> {
    const { core, shards } = this.#crawl;
    const chunks = listOf(await core.run<LuaList<{ last: number; content: string }>>('records', { after }));
    const contents = chunks.map(({ content }) => content);
    const texts = shards.count > 0 ? await shards.readChunks(contents) : contents;
    return texts.flatMap((text) => text.split('\n')).slice(after - (chunks.at(-1)?.last ?? after));
  }

  async log(kind: 'failed' | 'skipped', after: number, limit: number): Promise<LogEntry[]> {
    return (await this.#readLog(kind, after, limit)).map(({ position, report }) => ({ position, report }));
  }

  async retry(codes?: string[]): Promise<number> {
    // A request that fails anew while this runs lies past `end`.
    const { arrival: end } = await this.#crawl.standing();
    for (let after = 0, total = 0; ; ) {
      const entries = (await this.#readLog('failed', after, RETRY_BATCH)).filter(({ position }) => position <= end);
      const last = entries.at(-1);
      if (!last) return total;
      const failures = entries.flatMap(({ position, undo }) => {
        if (!undo || (codes && !codes.includes(undo.code))) return [];
        return { position, job: jobToLine({ ...undo.job, crashes: 0 }), counts: countOutcome({}, undo, -1) };
      });
      await this.#crawl.core.run('retry', { failures });
      total += failures.length;
      after = last.position;
    }
  }

  async snapshot(): Promise<Snapshot> {
    const standing = await this.#crawl.standing();
    const info = Object.entries(standing.info).map(([name, json]) => [name, JSON.parse(json)]);
    return {
      info: { id: this.#crawl.core.id, ...Object.fromEntries(info) },
      counts: parseCounts(standing.counts),
      // A damaged crawl is no error here, or it could not be looked at and discarded. No worker can join it.
      finished: standing.finished && (await this.#crawl.isWhole(standing)),
      workers: listOf(standing.workers),
    };
  }

  async hosts(limit: number): Promise<HostState[]> {
    return listOf(await this.#crawl.core.run<LuaList<HostState>>('hosts', { limit }));
  }

  async discard(dead: string[]): Promise<void> {
    const next = await this.#home.replace(this.#crawl, dead);
    if (!next) throw inUse(this.place);
    this.#crawl = next;
  }

  async close(): Promise<void> {
    this.#home.link.close();
  }

  async #readLog(kind: 'failed' | 'skipped', after: number, limit: number): Promise<(Logged & LogEntry)[]> {
    const entries = listOf(await this.#crawl.core.run<LuaList<string>>('log', { kind, after, limit }));
    return entries.map((entry) => {
      const [position, json = ''] = entry.split('\t');
      return { ...JSON.parse(json), position: Number(position) };
    });
  }
}
