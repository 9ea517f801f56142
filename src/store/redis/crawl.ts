import { lostState } from '../faults.ts';
import type { WorkerState } from '../store.ts';
import { Core, type CountTexts } from './core.ts';
import type { Link } from './link.ts';
import { type LuaList, listOf } from './scripts.ts';
import { type Batch, Shards, type Sizes } from './shards.ts';

/** What snapshot.lua returns. */
export interface Standing {
  info: Record<string, string>;
  counts: CountTexts;
  finished: boolean;
  workers: LuaList<WorkerState>;
  whole: boolean;
  sizes: Sizes;
  batches: number;
  unsettled: boolean;
  arrival: number;
}

/** One crawl's core and shards, and the work that spans both. */
export class Crawl {
  readonly core: Core;
  readonly shards: Shards;
  readonly #link: Link;

  constructor(link: Link, name: string, { id, shards }: { id: string; shards: number }) {
    this.core = new Core(link, name, id);
    this.shards = new Shards(link, id, shards);
    this.#link = link;
  }

  standing(): Promise<Standing> {
    return this.core.run('snapshot');
  }

  /** Marks and settles batches, and those that follow from them. */
  async settle(batches: LuaList<Batch>): Promise<void> {
    for (let left = listOf(batches); left.length > 0; ) {
      const { verdicts } = await this.shards.mark(left);
      left = listOf(await this.core.run<LuaList<Batch>>('settle', { verdicts }));
    }
  }

  /** Whether no part of the crawl is missing, or older than the rest. */
  async isWhole({ whole, counts, sizes, batches, unsettled }: Standing): Promise<boolean> {
    if (!whole) return false;
    const { behind, ahead } = await this.shards.compare(sizes);
    if (behind) return false;
    // Marks that the core has not counted belong to a batch under way, or else to one that the core has lost.
    const candidates = unsettled ? Number(counts.held ?? 0) + Number(counts.active ?? 0) : 0;
    return ahead <= candidates || (await this.standing()).batches !== batches;
  }

  async assertWhole(): Promise<void> {
    if (!(await this.isWhole(await this.standing()))) throw lostState(this.#link.place);
  }
}
