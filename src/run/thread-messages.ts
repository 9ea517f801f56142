import type { Attempt, Failure } from '../engine/reports.ts';
import type { ErrorCode } from '../errors.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import type { Layer } from '../options/parse.ts';
import type { Target } from '../recipe/make-plan.ts';
import type { StoreAddress } from '../store/open-store.ts';

/** What a thread starts with. Routes cannot be sent to it, so it makes them anew from `targets` and `options`. */
export interface ThreadData {
  targets: Target[];
  options: Layer;
  settings: CrawlSettings;
  address: StoreAddress;
  /** Shared memory, which the main thread keeps up to date. */
  readUpTo: Float64Array;
  tellsAttempts: boolean;
}

export type FromThread =
  | { kind: 'attempt'; attempt: Attempt }
  | { kind: 'failure'; failure: Failure }
  | { kind: 'ended'; fault?: { code: ErrorCode; message: string } };
