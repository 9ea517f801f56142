import { randomBytes } from 'node:crypto';
import { jobFromLine } from '../job-line.ts';
import type { Session, WorkerInfo } from '../store.ts';
import type { Grant, SyncCall, SyncReply } from '../sync.ts';
import { type CountTexts, parseCounts } from './core.ts';
import type { Crawl } from './crawl.ts';
import { effectsOf, encodeStep, type Step, stepsOf } from './effects.ts';
import { type LuaList, listOf } from './scripts.ts';
import type { Batch, Sizes, Verdict } from './shards.ts';

/** What sync.lua returns. */
interface Synced extends Pick<SyncReply, 'crowded' | 'nextInMs' | 'finished'> {
  grants: LuaList<Omit<Grant, 'jobs' | 'cookies'> & { jobs: LuaList<string>; cookies: string }>;
  counts: CountTexts;
  batches: LuaList<Batch>;
  sizes: Sizes;
  rivalIsLate: boolean;
}

/**
 * On one server, a sync is one script. On a Cluster it is two round trips, to the shards and then to the core, and the
 * jobs that it finds are marked and queued by the next.
 */
export class RedisSession implements Session {
  readonly #crawl: Crawl;
  readonly #session = randomBytes(6).toString('base64url');
  /** The ids of the jobs that it holds. While the lease lasts, the core has the same. */
  readonly #claimed = new Set<string>();
  #seq = 0;
  #unmarked: Batch[] = [];
  #rivalIsLate = false;

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  async join(worker: WorkerInfo): Promise<void> {
    await this.#crawl.assertWhole();
    await this.#crawl.core.run('join', { session: this.#session, worker });
  }

  async sync({ outcomes, ...call }: SyncCall): Promise<SyncReply | undefined> {
    const own = outcomes.filter(({ job }) => this.#claimed.delete(job.id));
    const closed = own.filter(({ kind }) => kind !== 'released');
    const steps = stepsOf(closed);
    const { verdicts, seen, growth } = await this.#visitShards(steps);
    const synced = await this.#crawl.core.run<Synced | undefined>('sync', {
      ...call,
      session: this.#session,
      seq: ++this.#seq,
      verdicts,
      released: own.filter(({ kind }) => kind === 'released').map(({ job }) => job.id),
      closed: closed.map(({ job }) => job.id),
      steps: steps.map((step) => encodeStep(step, seen)),
      growth,
    });
    if (!synced) return undefined;

    const { crowded, nextInMs, finished } = synced;
    this.#unmarked = listOf(synced.batches);
    this.#rivalIsLate = synced.rivalIsLate;
    this.#crawl.shards.leastSizes = synced.sizes;
    if (finished) await this.#crawl.assertWhole();
    const grants = listOf(synced.grants).map((grant) => ({
      ...grant,
      jobs: listOf(grant.jobs).map(jobFromLine),
      cookies: JSON.parse(grant.cookies),
    }));
    for (const { jobs } of grants) for (const { id } of jobs) this.#claimed.add(id);
    return { grants, crowded, nextInMs, counts: parseCounts(synced.counts), finished };
  }

  async leave(): Promise<void> {
    await this.#crawl.core.run('leave', { session: this.#session });
    await this.#crawl.settle(this.#unmarked.splice(0));
  }

  /** Marks the last call's batches, finds out which of this call's jobs are seen, and moves its records to shards. */
  async #visitShards(steps: Step[]): Promise<{ verdicts: Verdict[]; seen: Set<string>; growth: Sizes }> {
    const { shards } = this.#crawl;
    if (shards.count === 0) return { verdicts: [], seen: new Set(), growth: {} };
    const effects = effectsOf(steps);
    const chunks = effects.flatMap((effect) => effect.chunks);
    const probes: string[] = [];
    for (const { jobs } of effects.flatMap(({ found }) => found)) for (const { id } of jobs) probes.push(id);
    const [marked, { ids, growth }] = await Promise.all([
      shards.mark(this.#unmarked, probes),
      shards.putChunks(chunks.map(({ content }) => content)),
      // The rival may be waiting for a shard. If this worker waits too, the outage counts against no lease.
      this.#rivalIsLate && shards.awaitAll(),
    ]);
    for (const [index, chunk] of chunks.entries()) chunk.content = ids[index] ?? '';
    return { ...marked, growth };
  }
}
