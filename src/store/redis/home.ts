import { newCrawlId } from '../crawl-id.ts';
import { noCrawl, unknownFormat } from '../faults.ts';
import { FORMAT } from '../store.ts';
import { Crawl } from './crawl.ts';
import { CRAWLS_KEY, coreKey, coreKeys } from './keys.ts';
import type { Link } from './link.ts';
import { runScript } from './scripts.ts';
import { Shards } from './shards.ts';

/** A name in a Redis, under which one crawl after another begins and is discarded. */
export class Home {
  readonly link: Link;
  readonly name: string;
  /** How many shards a new crawl gets. */
  readonly #shards: number;

  constructor(link: Link, name: string, shards: number) {
    this.link = link;
    this.name = name;
    this.#shards = shards;
  }

  async open({ create }: { create: boolean }): Promise<Crawl> {
    const { link, name } = this;
    if (create) await link.run((client) => runScript(client, 'register', [CRAWLS_KEY], { name }));
    const args = { create, ...this.#newCrawl() };
    const { format, ledger } = await link.run((client) =>
      runScript<{ format?: string; ledger: string }>(client, 'open', coreKeys(name), args),
    );
    if (format === undefined) throw noCrawl(link.place);
    if (format !== String(FORMAT)) throw unknownFormat(link.place, format);
    if (create) await this.#emptyTrash();
    return new Crawl(link, name, JSON.parse(ledger));
  }

  /** Returns the empty crawl that takes the place of `crawl`, or nothing if a live worker is on it. */
  async replace(crawl: Crawl, dead: string[]): Promise<Crawl | undefined> {
    const next = this.#newCrawl();
    const replaced = await crawl.core
      .run<boolean>('discard', { dead, ...next }, [coreKey(this.name, 'trash')])
      .catch(async (error: unknown) => {
        // After a lost reply, the repeated call finds the crawl that its first try began.
        if ((await this.open({ create: false })).core.id === next.newId) return true;
        throw error;
      });
    if (!replaced) return undefined;
    await this.#emptyTrash();
    return new Crawl(this.link, this.name, { id: next.newId, shards: next.shards });
  }

  #newCrawl(): { newId: string; format: number; shards: number } {
    return { newId: newCrawlId(), format: FORMAT, shards: this.#shards };
  }

  /** Deletes the shards of discarded crawls, also where an earlier process was stopped before it had. */
  async #emptyTrash(): Promise<void> {
    const trash = coreKey(this.name, 'trash');
    for (const [id, shards] of Object.entries(await this.link.run((client) => client.hgetall(trash)))) {
      await new Shards(this.link, id, Number(shards)).remove();
      await this.link.run((client) => client.hdel(trash, id));
    }
  }
}
