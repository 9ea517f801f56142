import type { CrawlOptions } from '../options/crawl-options.ts';
import type { RequestOptions } from '../options/request-options.ts';
import type { Page } from '../page/page.ts';

/** What a request carries to its route: anything that JSON can hold. */
export type RequestData = Record<string, unknown>;

/** A record as it is read back: of the recipe's own type, or with any keys if the recipe names none. */
export type RecordOf<Item extends object> = Item extends unknown
  ? [keyof Item] extends [never]
    ? Record<string, unknown>
    : Item
  : never;

/** How one request differs from the crawl's options. */
export type RequestOverrides = Omit<RequestOptions, 'maxTime'> & Pick<CrawlOptions, 'render' | 'waitFor'>;

/** What `follow` gives to each request that it makes. */
export interface FollowOptions<Name extends string = string> {
  /** The route that gets the page. Default: the parent's, or the first for a start request. */
  route?: Name;
  /** Reaches the route as `request.data`. JSON must be able to hold it. */
  data?: object;
  /** Higher goes first within a host: a whole number from -1,000,000 to 1,000,000. Default 0. */
  priority?: number;
  /** For this request's own site only. */
  headers?: Record<string, string>;
  options?: RequestOverrides;
}

export interface Request<Name extends string = string> extends FollowOptions<Name> {
  /** In a route, it may be relative to the page. */
  url: string;
  /** Default GET, or POST with a body. */
  method?: string;
  body?: string | Uint8Array;
  /** Fields to post, URL-encoded, in place of `body`. */
  form?: RequestOptions['form'];
  /** A crawl fetches each key once. Default: the method, the URL without its fragment, and the body. */
  key?: string;
}

/** The request that a route is given. */
export interface RouteRequest<Name extends string = string> {
  /** As it was asked for, before any redirect. */
  url: string;
  method: string;
  route: Name;
  data: RequestData;
  /** 0 for a start request. */
  depth: number;
  /** The page that led here. */
  referrer: string | null;
}

/** Nothing that a route does through its context takes effect unless the route ends without throwing. */
export interface RouteContext<Name extends string = string, Item extends object = object> {
  page: Page;
  request: RouteRequest<Name>;
  /** Adds a record to the crawl's result. */
  emit(record: Item): void;
  /** Requests the page's own links within scope: all of them, or those of the elements that match `selector`. */
  follow(selector?: string, options?: FollowOptions<Name>): void;
  /** Requests a URL whatever the scope. */
  enqueue(request: string | Request<Name>): void;
  /** Drops what the route has done, and fetches the page again later. It counts against `retries`. */
  retry(reason: string): void;
}

/** Turns a page into records and new requests. */
export type Route<Name extends string = string, Item extends object = object> = (
  context: RouteContext<Name, Item>,
) => unknown;

/** A CSS selector with an optional `@attribute`, or JSONPath if it begins with `$`. */
export type Selector = string;

export interface SelectRule {
  select: Selector;
  /** JSONPath into the JSON that each match holds as text, as a script element does. */
  json?: string;
}

export interface FieldRule extends SelectRule {
  /** A list of every match, in place of the first. */
  all?: boolean;
  /** The number in the text, as shops print it, or null. */
  as?: 'number';
  /** The decimal mark, for a site on which `1.299` or `1,299` could be read either way. */
  decimal?: '.' | ',';
}

export interface LinkRule<Name extends string = string>
  extends SelectRule,
    Pick<FollowOptions<Name>, 'route' | 'priority'> {
  /** A URL with `{}` where each match goes, percent-encoded. It is requested whatever the scope. */
  url?: string;
}

/** A route written as data, as in YAML. docs/recipes.md describes each key. */
export interface RouteRules<Name extends string = string> {
  each?: Selector | SelectRule;
  fields?: Record<string, Selector | FieldRule>;
  into?: LinkRule<Name> & { route: Name };
  follow?: Selector | LinkRule<Name> | (Selector | LinkRule<Name>)[];
}

/** Start requests, routes and options. With no routes it is a plain crawl. */
export interface Recipe<Name extends string = string, Item extends object = object> extends CrawlOptions {
  start?: string | Request<NoInfer<Name>> | (string | Request<NoInfer<Name>>)[];
  routes?: Record<Name, Route<NoInfer<Name>, Item> | RouteRules<NoInfer<Name>>>;
}
