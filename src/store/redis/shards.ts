import { randomBytes } from 'node:crypto';
import { lostState } from '../faults.ts';
import { type Client, gatherWrites } from './connect.ts';
import { type ShardPart, shardKey, shardParts } from './keys.ts';
import type { Link } from './link.ts';
import { type LuaList, listOf, runScript } from './scripts.ts';

const ID_CHARS = 22;

/** A number of marks or chunks for each part of a shard. */
export type Sizes = Partial<Record<ShardPart, number>>;

/** Committed candidates that wait for their marks. */
export interface Batch {
  id: string;
  /** Joined, in order. */
  ids: string;
}

export interface Verdict {
  batch: string;
  /** A 0 or 1 for each candidate. */
  isNew: string;
  growth: Sizes;
}

function grow(sizes: Sizes, part: ShardPart): void {
  sizes[part] = (sizes[part] ?? 0) + 1;
}

function splitIds(joined: string): string[] {
  const ids: string[] = [];
  for (let start = 0; start < joined.length; start += ID_CHARS) ids.push(joined.slice(start, start + ID_CHARS));
  return ids;
}

/**
 * The seen set and the records of a crawl on a Cluster. Shards only grow, and the core counts what each has gained, so
 * a node that comes back empty or older shows as a difference between the two.
 */
export class Shards {
  /** With 0, the core keeps everything. */
  readonly count: number;
  /** What the core had counted when it last answered. */
  leastSizes: Sizes = {};
  readonly #link: Link;
  readonly #crawlId: string;

  constructor(link: Link, crawlId: string, count: number) {
    this.count = count;
    this.#link = link;
    this.#crawlId = crawlId;
  }

  /** Marks the ids of `batches`, and then tells which of `probes` have a mark, in one round trip. */
  async mark(batches: Batch[], probes: Iterable<string> = []): Promise<{ verdicts: Verdict[]; seen: Set<string> }> {
    const candidates = batches.map(({ ids }) => splitIds(ids));
    const marks = candidates.map((ids) => this.#deal(new Set(ids)));
    const dealtProbes = this.#deal(probes);
    const owned = batches.map(() => new Set<string>());
    const seen = new Set<string>();

    const ask = async (client: Client, shard: number, probed: string[]) => {
      const asked = marks.map((dealt) => dealt[shard] ?? []);
      if (probed.length === 0 && asked.every((ids) => ids.length === 0)) return;
      const reply = await this.#run<{ owned: LuaList<string>; seen: string }>(client, 'mark', `${shard}:seen`, {
        marks: batches.map(({ id }, index) => ({ batch: id, ids: asked[index]?.join('') })),
        probes: probed.join(''),
      });
      for (const [index, flags] of listOf(reply.owned).entries()) collect(owned[index], asked[index], flags);
      collect(seen, probed, reply.seen);
    };
    await this.#together((client) => dealtProbes.map((probed, shard) => ask(client, shard, probed)));

    const verdicts = batches.map(({ id: batch }, index) => {
      const growth: Sizes = {};
      // An id that a batch has twice is new only the first time.
      const flags = candidates[index]?.map((id) => {
        if (!owned[index]?.delete(id)) return 0;
        grow(growth, `${this.#shardOf(id)}:seen`);
        return 1;
      });
      return { batch, isNew: flags?.join('') ?? '', growth };
    });
    return { verdicts, seen };
  }

  /** Resolves once every shard takes writes. */
  async awaitAll(): Promise<void> {
    const parts = shardParts(this.count).filter((part) => part.endsWith('seen'));
    await this.#together((client) => parts.map((part) => this.#run(client, 'mark', part, { marks: [], probes: '' })));
  }

  /** Stores chunks of records, and returns their ids. */
  async putChunks(texts: string[]): Promise<{ ids: string[]; growth: Sizes }> {
    const chunks = texts.map((text) => ({ id: randomBytes(12).toString('base64url'), text }));
    const growth: Sizes = {};
    for (const { id } of chunks) grow(growth, this.#partOfChunk(id));
    await this.#together((client) =>
      chunks.map((chunk) => this.#run(client, 'put-chunk', this.#partOfChunk(chunk.id), chunk)),
    );
    return { ids: chunks.map(({ id }) => id), growth };
  }

  async readChunks(ids: string[]): Promise<string[]> {
    const texts = await this.#together((client) => ids.map((id) => client.hget(this.#key(this.#partOfChunk(id)), id)));
    if (texts.every((text) => text !== null)) return texts;
    throw lostState(this.#link.place);
  }

  /** Whether the shards lack something that the core has `counted`, and how many marks they have beyond it. */
  async compare(counted: Sizes): Promise<{ behind: boolean; ahead: number }> {
    const parts = shardParts(this.count);
    const sizes = await this.#together((client) => parts.map((part) => client.hlen(this.#key(part))));
    const surplus = parts.map((part, index) => ({ part, amount: (sizes[index] ?? 0) - (counted[part] ?? 0) }));
    return {
      behind: surplus.some(({ amount }) => amount < 0),
      // A worker that dies before its commit leaves chunks over, but never marks.
      ahead: surplus.reduce((sum, { part, amount }) => sum + (part.endsWith('seen') ? amount : 0), 0),
    };
  }

  async remove(): Promise<void> {
    await this.#together((client) => shardParts(this.count).map((part) => client.unlink(this.#key(part))));
  }

  #shardOf(id: string): number {
    let hash = 0;
    for (let index = 0; index < 8; index++) hash = (hash * 131 + id.charCodeAt(index)) % 1_000_003;
    return hash % this.count;
  }

  #partOfChunk(id: string): ShardPart {
    return `${this.#shardOf(id)}:chunks`;
  }

  #deal(ids: Iterable<string>): string[][] {
    const dealt = Array.from({ length: this.count }, (): string[] => []);
    for (const id of ids) dealt[this.#shardOf(id)]?.push(id);
    return dealt;
  }

  #key(part: ShardPart): string {
    return shardKey(this.#crawlId, part);
  }

  #run<Result>(client: Client, script: string, part: ShardPart, args: object): Promise<Result> {
    return runScript(client, script, [this.#key(part)], { ...args, leastSize: this.leastSizes[part] ?? 0 });
  }

  #together<Result>(send: (client: Client) => Promise<Result>[]): Promise<Result[]> {
    return this.#link.run((client) => {
      gatherWrites(client);
      return Promise.all(send(client));
    });
  }
}

function collect(into: Set<string> | undefined, ids: string[] = [], flags = ''): void {
  ids.forEach((id, index) => {
    if (flags[index] === '1') into?.add(id);
  });
}
