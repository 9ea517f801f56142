import { messageOf } from '../errors.ts';
import { toAsk } from '../fetch/ask.ts';
import { type CrawlSettings, crawlOptions } from '../options/crawl-options.ts';
import { expected, type Kind, type Source, text } from '../options/kinds.ts';
import { suggest } from '../options/nearest.ts';
import { override, parseLayer } from '../options/parse.ts';
import { type RequestSettings, requestOptions } from '../options/request-options.ts';
import { parseJson, stringifyJson } from '../page/json.ts';
import type { Followed, PlannedRequest, Routing } from './plan.ts';
import type { RequestData, RequestOverrides } from './recipe.ts';
import { isObject } from './spot.ts';

const MAX_PRIORITY = 1_000_000;
const FOLLOW_KEYS = ['route', 'data', 'priority', 'headers', 'options'];
export const REQUEST_KEYS = ['url', 'method', 'body', 'form', 'key', ...FOLLOW_KEYS];

const { maxTime: _, ...overridable } = {
  ...requestOptions,
  render: crawlOptions.render,
  waitFor: crawlOptions.waitFor,
};

/** What goes into the `Ask`, whether a request gives it as a key of its own or among its `options`. */
export type Sending = Partial<Pick<RequestSettings, 'method' | 'body' | 'form' | 'headers'>>;
const SENDING_KEYS = ['method', 'body', 'form', 'headers'];

/** What a request is read against. */
export interface Surroundings {
  routes: object;
  /** For a request that names none. */
  route: string;
  source: Source;
  /** The crawl's, where it is known. */
  render?: CrawlSettings['render'];
}

export function routeName(routes: object): Kind<string, string> {
  return {
    parse(name) {
      if (Object.hasOwn(routes, name)) return String(name);
      throw new Error(`Unknown route '${name}'.${suggest(String(name), Object.keys(routes))}`);
    },
  };
}

export const priority: Kind<number, number> = {
  parse(input) {
    if (Number.isInteger(input) && Math.abs(input) <= MAX_PRIORITY) return input;
    throw expected(`a whole number from -${MAX_PRIORITY} to ${MAX_PRIORITY} as the priority`, input);
  },
};

function refuseStrayKeys(given: object, known: string[]): void {
  for (const key in given) {
    if (known.includes(key)) continue;
    const mend = key in overridable ? " It belongs under 'options'." : suggest(key, known);
    throw new Error(`Unknown key '${key}'.${mend}`);
  }
}

/** A copy, because a route may go on to change the object for its next request. */
function copyData(data: unknown): RequestData {
  if (!isObject(data) || data instanceof Map || data instanceof Set) throw new Error('expected an object as data');
  const copy = { ...data };
  for (const key in copy) {
    const type = typeof copy[key];
    if (type === 'string' || type === 'number' || type === 'boolean') continue;
    try {
      return parseJson(stringifyJson(data)) as RequestData;
    } catch (cause) {
      throw new Error(`JSON cannot hold the data: ${messageOf(cause)}`, { cause });
    }
  }
  return copy;
}

/** Checks a request's options, and parts what is sent from what is stored with the request as it was given. */
function splitOptions(options: unknown, source: Source): { sending: Sending; stored: RequestOverrides | undefined } {
  if (!isObject(options)) throw new Error('expected an object as options');
  const sending: Sending = {};
  let stored: Record<string, unknown> | undefined;
  for (const [key, value] of Object.entries(options)) {
    for (const [name, parsed] of Object.entries(parseLayer(overridable, { values: { [key]: value }, source }))) {
      if (SENDING_KEYS.includes(name)) Object.assign(sending, { [name]: parsed });
      else if (value instanceof Uint8Array) throw new Error(`${key}: a request is stored, so give a path or PEM text`);
      else stored = { ...stored, [name]: structuredClone(value) };
    }
  }
  return { sending, stored };
}

function read(given: Record<string, unknown>, around: Surroundings): { routing: Routing; sending: Sending } {
  const { route, data, options, method, body, form, headers } = given;
  const routing: Routing = { route: around.route, priority: 0 };
  let sending: Sending = {};
  if (route !== undefined) routing.route = routeName(around.routes).parse(route as string, around.source);
  if (given.priority !== undefined) routing.priority = priority.parse(given.priority as number, around.source);
  if (data !== undefined) routing.data = copyData(data);
  if (options !== undefined) ({ sending, stored: routing.options } = splitOptions(options, around.source));
  if (routing.options?.waitFor && (routing.options.render ?? around.render) === 'never') {
    throw new Error("waitFor needs a browser. Add render: 'always' or 'auto' to the options");
  }
  if ((method ?? body ?? form ?? headers) !== undefined) {
    const values = { method, body, form, headers };
    sending = override(sending, parseLayer(overridable, { values, source: around.source }));
  }
  return { routing, sending };
}

/** Checks a request. `shared` is what it sends unless it has a method or a body of its own. Throws a plain `Error`. */
export function planRequest(
  given: unknown,
  toUrl: (url: string) => URL,
  around: Surroundings,
  shared?: Sending,
): PlannedRequest {
  if (typeof given === 'string' || given instanceof URL) {
    return { ask: toAsk(toUrl(String(given)), shared ?? {}), route: around.route, priority: 0 };
  }
  if (!isObject(given)) throw expected('a URL or a request', given);
  refuseStrayKeys(given, REQUEST_KEYS);
  if (typeof given.url !== 'string' && !(given.url instanceof URL)) throw expected("a URL as 'url'", given.url);
  const { routing, sending } = read(given, around);
  const inherits = shared && (sending.method ?? sending.body ?? sending.form) === undefined;
  const request = routing as PlannedRequest;
  request.ask = toAsk(toUrl(String(given.url)), inherits ? { ...shared, ...sending } : sending);
  if (given.key !== undefined) request.key = planKey(given.key);
  return request;
}

function planKey(key: unknown): string {
  if (typeof key === 'bigint') return String(key);
  if (key === '' || (typeof key !== 'string' && typeof key !== 'number')) throw expected("some text as 'key'", key);
  return text.parse(key as string, 'code');
}

/** Checks the options of `follow`. Throws a plain `Error`. */
export function planFollowed(hrefs: readonly string[], given: unknown, around: Surroundings): Followed {
  if (given === undefined) return { hrefs, route: around.route, priority: 0 };
  if (!isObject(given)) throw expected("options such as { route: 'name' }", given);
  refuseStrayKeys(given, FOLLOW_KEYS);
  const { routing, sending } = read(given, around);
  if ((sending.method ?? sending.body ?? sending.form) !== undefined) {
    throw new Error('links are followed with GET. Use enqueue for another method or a body');
  }
  return { ...routing, hrefs, headers: sending.headers };
}
