import { CrawlError } from '../errors.ts';
import type { Hop, Reply } from '../fetch/hop.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import type { Note } from '../store/sync.ts';
import type { Standing } from './territory.ts';

/** A hop of a crawl, with what the features that wrap the transport need to know. */
export interface CrawlHop extends Hop {
  /** The crawl's, under the request's own options. */
  settings: CrawlSettings;
  /** A `check` only asks whether a URL out of scope works, and a `probe` whether a host is up. */
  purpose: 'page' | 'check' | 'sitemap' | 'robots' | 'probe';
  /** From 1. */
  attempt: number;
  /** This request has asked for this URL before, and needs another answer than it got. */
  isRepeat: boolean;
  /** What the user's start URLs allow at another URL. */
  standingOf(url: URL): Promise<Standing>;
  /** Hands these to the wire's `keep` when the hop's outcome is about to be committed. */
  attach(...pieces: Piece[]): void;
}

/** Bytes for an archive, in memory or in a file. */
export type Piece = Buffer | { path: string };

export interface CrawlReply extends Reply {
  /** It was replayed, and the host was not asked. */
  replayed?: boolean;
}

export type CrawlTransport = (hop: CrawlHop) => Promise<CrawlReply>;

/** The way to the sites for one worker. Features wrap one in another. */
export interface Wire {
  send: CrawlTransport;
  /** Stores the pieces that belong to a commit, and returns the note that the commit makes of them. */
  keep?(worker: string, pieces: Piece[]): Promise<Note>;
  /** Hops that are under way fail. */
  close(): Promise<void>;
}

/** Whether what a wire has thrown concerns only its hop. Anything else would fail every other hop too. */
export function isHopFault(error: unknown): error is CrawlError {
  return error instanceof CrawlError && error.code !== 'STATE' && error.code !== 'INVALID_OPTIONS';
}
