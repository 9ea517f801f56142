import { parseJson, stringifyJson } from '../page/json.ts';
import { resolveLink } from '../page/links.ts';
import { sniffType } from '../page/media-type.ts';
import { Page } from '../page/page.ts';
import { invokeRoute } from './invoke.ts';
import { makePlan } from './make-plan.ts';
import type { Followed, PlannedRequest } from './plan.ts';
import type { Recipe, RecordOf, Request, RequestData } from './recipe.ts';

/** A page for {@link runRoute}, and the request that led to it. */
export interface SamplePage {
  url: string;
  /** Text, the bytes of a saved page, or an object that is given to the route as JSON. */
  body: string | Uint8Array | object;
  /** Default 200. */
  status?: number;
  /** Without a `content-type`, the type is told from the body. */
  headers?: Record<string, string>;
  /** The route's `request.data`. */
  data?: RequestData;
}

/** What a route made of a page. */
export interface RouteRun<Name extends string = string, Item extends object = object> {
  /** As the output would hold them, that is, after a trip through JSON. */
  records: RecordOf<Item>[];
  /** Those of `follow` and then those of `enqueue`, with absolute URLs. A crawl would go on to apply its scope. */
  requests: (Request<Name> & { route: Name; data?: RequestData })[];
  /** The reason, if the route called `retry`. */
  retry?: string;
}

function toPage(url: string, { body, status = 200, headers: given }: SamplePage, encoding?: string): Page {
  const isBytes = body instanceof Uint8Array;
  const bytes = isBytes ? body : Buffer.from(typeof body === 'string' ? body : stringifyJson(body));
  const headers = Object.fromEntries(new Headers(given));
  const sniffed = sniffType(bytes);
  // A test's page is often a fragment, such as `<li>…</li>`, which sniffing takes for text.
  const isFragment = sniffed === 'text/plain' && /<[a-z][^<>]*>/i.test(Buffer.from(bytes).toString('latin1'));
  return new Page({
    url,
    status,
    headers,
    httpVersion: '1.1',
    contentType: headers['content-type']?.replace(/\s*;.*/, '').toLowerCase() ?? (isFragment ? 'text/html' : sniffed),
    body: bytes,
    bytes: bytes.length,
    redirects: [],
    attempts: 1,
    timings: { dnsMs: 0, connectMs: 0, firstByteMs: 0, totalMs: 0 },
    encoding: isBytes ? encoding : 'utf-8',
  });
}

function requestsOf({ hrefs, headers, ...routing }: Followed, page: Page): PlannedRequest[] {
  const urls = new Set(hrefs.flatMap((href) => resolveLink(page, href)?.href ?? []));
  return [...urls].map((url) => ({ ...routing, ask: { url, method: 'GET', headers } }));
}

/** As a user would write it, without what goes without saying. */
function toRequest({ ask: { method, ...ask }, priority, ...rest }: PlannedRequest): object {
  const request = { ...ask, method: method === 'GET' ? undefined : method, ...rest, priority: priority || undefined };
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
}

/**
 * Runs one route of a recipe, or of the recipe file at that path, on a page that you supply. Nothing is fetched or
 * stored, so it serves as a unit test. Rejects with `ROUTE` as the request would fail in a crawl.
 */
export async function runRoute<Name extends string, Item extends object = object>(
  recipe: Recipe<Name, Item> | string,
  route: NoInfer<Name>,
  sample: SamplePage,
): Promise<RouteRun<Name, Item>> {
  const plan = await makePlan([recipe as Recipe | string, { url: sample.url }], { values: {}, source: 'code' });
  const { url, method } = plan.startRequest(sample.url).ask;
  const page = toPage(url, sample, plan.settings.encoding);
  const request = { url, method, route, data: sample.data ?? {}, depth: 0, referrer: null };
  const { records, followed, enqueued, retry } = await invokeRoute(plan, page, request);
  return {
    records: records.map(parseJson),
    requests: [...followed.flatMap((links) => requestsOf(links, page)), ...enqueued].map(toRequest),
    ...(retry === undefined ? {} : { retry }),
  } as RouteRun<Name, Item>;
}
