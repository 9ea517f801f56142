import type { Ask } from '../fetch/hop.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import type { Counts } from '../store/counts.ts';
import type { RequestData, RequestOverrides, RouteContext } from './recipe.ts';

/** What a request says besides what it asks of its URL. It has been checked, and JSON can hold it. */
export interface Routing {
  route: string;
  priority: number;
  data?: RequestData;
  options?: RequestOverrides;
}

export interface PlannedRequest extends Routing {
  ask: Ask;
  key?: string;
}

/** A route that we compiled adds to the result directly: links that it has read itself, and how often a field matched. */
export interface PlannedContext extends RouteContext {
  result: RouteResult;
}

export type PlannedRoute = (context: PlannedContext) => unknown;

/** A recipe from any source, checked and ready to run. */
export interface Plan {
  settings: CrawlSettings;
  /** Without those of `settings.urls`. */
  start: PlannedRequest[];
  /** Makes the start request for a URL from a list. Throws `INVALID_URL`. */
  startRequest(url: string, data?: RequestData): PlannedRequest;
  routes: Record<string, PlannedRoute>;
  /** The user gave no route, so there is a record for every page and every failure. */
  plain: boolean;
  /** The routes are the user's own code, whose variables threads would split. */
  code: boolean;
  /** The recipe's file name without its extension. */
  name?: string;
  /** Changes when the routes do, and not with options, comments in YAML or the file's place. */
  routesDigest: string;
  /** What the counts say about the selectors. `nothingMatched` makes the crawl a failure. */
  review(counts: Counts): { warnings: string[]; nothingMatched: boolean };
}

/** Links that a route follows, as the page has them: they are resolved only if they have not been met before. */
export interface Followed extends Routing {
  hrefs: readonly string[];
  headers?: Record<string, string>;
}

/** What a route did. */
export interface RouteResult {
  /** One line of JSON each. */
  records: string[];
  followed: Followed[];
  enqueued: PlannedRequest[];
  tally: Counts;
  /** The reason, if it asked for the page again. */
  retry?: string;
}
