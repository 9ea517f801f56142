import type { CrawlHop, CrawlReply, CrawlTransport } from '../engine/crawl-hop.ts';
import { CrawlError } from '../errors.ts';
import { AssetCache } from './asset-cache.ts';
import { PageRun } from './page-run.ts';
import { TabLost } from './tab.ts';
import { Tabs } from './tabs.ts';

/** A crash may be another page's doing, so a page gets this many runs before it costs one of its retries. */
const MAX_RUNS = 3;

/** Renders a worker's pages. */
export class Renderer {
  readonly #tabs = new Tabs();
  readonly #assets = new AssetCache();
  readonly #send: CrawlTransport;

  /** `send` answers the requests that pages make. */
  constructor(send: CrawlTransport) {
    this.#send = send;
  }

  /** What `reply`, a page of HTML, becomes once its scripts have run. */
  async render(hop: CrawlHop, reply: CrawlReply): Promise<CrawlReply> {
    for (let run = 1; ; run++) {
      try {
        return await this.#tabs.use(hop, (tab) => new PageRun(tab, hop, reply, this.#send, this.#assets).finish());
      } catch (cause) {
        if (!(cause instanceof TabLost)) throw cause;
        if (run < MAX_RUNS) continue;
        const message = `${hop.url} crashed the browser's tab ${MAX_RUNS} times. It may need more memory than there is.`;
        throw new CrawlError('CONNECTION', message, { cause, url: hop.url, status: reply.status });
      }
    }
  }

  close(): Promise<void> {
    return this.#tabs.close();
  }
}
