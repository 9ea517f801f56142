import type { Hop, Reply } from '../fetch/hop.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import type { Standing } from './territory.ts';

/** A hop of a crawl, with what the features that wrap the transport need to know. */
export interface CrawlHop extends Hop {
  /** The crawl's, under the request's own options. */
  settings: CrawlSettings;
  /** A `probe` only asks whether a host is up. */
  purpose: 'page' | 'sitemap' | 'robots' | 'probe';
  /** From 1. */
  attempt: number;
  /** What the user's start URLs allow at another URL. */
  standingOf(url: URL): Promise<Standing>;
}

export interface CrawlReply extends Reply {
  /** It was replayed, and the host was not asked. */
  replayed?: boolean;
  /** Where `--save` has put the body. */
  file?: string;
}

export type CrawlTransport = (hop: CrawlHop) => Promise<CrawlReply>;

/** The way to the sites for one worker. Features wrap one in another. */
export interface Wire {
  send: CrawlTransport;
  /** Hops that are under way fail. */
  close(): Promise<void>;
}
