import { inspect } from 'node:util';
import { CrawlError, messageOf } from '../errors.ts';
import { suggest } from '../options/nearest.ts';
import { stringifyJson } from '../page/json.ts';
import { hrefsIn, hrefsOn, resolveLink } from '../page/links.ts';
import type { Page } from '../page/page.ts';
import type { Plan, PlannedContext, RouteResult } from './plan.ts';
import type { RouteRequest } from './recipe.ts';
import { planFollowed, planRequest, type Surroundings } from './request.ts';
import { describeThrown } from './thrown.ts';

const warned = new Set<string>();

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

function serialise(record: unknown): string {
  if (isThenable(record)) throw new Error('emit: expected an object, but got a promise. Await it first');
  let line: string | undefined;
  try {
    if (!(record instanceof Map || record instanceof Set)) line = stringifyJson(record);
  } catch (cause) {
    throw new Error(`emit: JSON cannot hold the record: ${messageOf(cause)}`, { cause });
  }
  if (line?.[0] === '{') return line;
  throw new Error(`emit: expected an object, but got ${inspect(record, { depth: 0, maxArrayLength: 3 }).slice(0, 80)}`);
}

/** The URL that a route means by `href`: read as a link of the page would be. */
function resolveOn(page: Page, href: string): URL {
  const url = resolveLink(page, href);
  if (!url) throw new Error(`'${href.slice(0, 200)}' is not an http or https URL`);
  return url;
}

/** One call of a route: its context, and what it has done so far. */
function begin({ routes, settings }: Pick<Plan, 'routes' | 'settings'>, page: Page, request: RouteRequest) {
  const result: RouteResult = { records: [], followed: [], enqueued: [], tally: {} };
  const around: Surroundings = { routes, route: request.route, source: 'code', render: settings.render };
  const call = { result, ended: false, context: undefined as unknown as PlannedContext };
  const toUrl = (href: string): URL => resolveOn(page, href);
  // A throw from here would be an unhandled rejection, and end the whole crawl.
  const isLate = (name: string): boolean => {
    if (!call.ended) return false;
    const what = `The route '${request.route}' called ${name}() after it had ended`;
    if (!warned.has(what)) {
      process.emitWarning(`${what}, first on ${page.url}. Such calls are dropped: await the work that makes them.`);
    }
    warned.add(what);
    return true;
  };
  call.context = {
    page,
    request,
    emit(record) {
      if (!isLate('emit')) result.records.push(serialise(record));
    },
    follow(selector, options) {
      if (isLate('follow')) return;
      try {
        if (selector !== undefined && typeof selector !== 'string') {
          throw new Error('expected a selector or undefined, and then the options');
        }
        const hrefs = selector === undefined ? hrefsOn(page) : hrefsIn(page, selector);
        result.followed.push(planFollowed(hrefs, options, around));
      } catch (cause) {
        throw new Error(`follow: ${messageOf(cause)}`, { cause });
      }
    },
    enqueue(given) {
      if (isLate('enqueue')) return;
      try {
        result.enqueued.push(planRequest(given, toUrl, around));
      } catch (cause) {
        throw new Error(`enqueue: ${messageOf(cause)}`, { cause });
      }
    },
    retry(reason) {
      if (!isLate('retry')) result.retry = messageOf(reason ?? '') || 'the route asked for it';
    },
    result,
  };
  return call;
}

/** Runs the request's route on its page. A promise is returned only for a route that returns one. Throws `ROUTE`. */
export function invokeRoute(
  { routes, settings }: Pick<Plan, 'routes' | 'settings'>,
  page: Page,
  request: RouteRequest,
): RouteResult | Promise<RouteResult> {
  const { route: name } = request;
  const failure = (what: string, cause?: unknown): CrawlError =>
    new CrawlError('ROUTE', `The route '${name}' for ${page.url} ${what}`, {
      cause,
      url: page.url,
      status: page.status,
    });
  if (!Object.hasOwn(routes, name)) throw failure(`is not in the recipe.${suggest(name, Object.keys(routes))}`);

  const call = begin({ routes, settings }, page, request);
  const succeed = (): RouteResult => {
    call.ended = true;
    const { retry } = call.result;
    return retry === undefined ? call.result : { records: [], followed: [], enqueued: [], tally: {}, retry };
  };
  const fail = (thrown: unknown): CrawlError => failure(`failed: ${describeThrown(thrown)}`, thrown);

  let returned: unknown;
  try {
    returned = routes[name]?.(call.context);
  } catch (thrown) {
    throw fail(thrown);
  }
  if (!isThenable(returned)) return succeed();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(failure(`had not ended after ${settings.timeout / 1000}s. If it needs longer, raise --timeout.`)),
      settings.timeout,
    );
    Promise.resolve(returned)
      .then(
        () => resolve(succeed()),
        (thrown) => reject(fail(thrown)),
      )
      .finally(() => clearTimeout(timer));
  });
}
