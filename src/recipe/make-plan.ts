import { createHash } from 'node:crypto';
import { CrawlError } from '../errors.ts';
import { startUrl, toAsk } from '../fetch/ask.ts';
import { type CrawlSettings, crawlOptions } from '../options/crawl-options.ts';
import { type Layer, optionNamed, parseOptions } from '../options/parse.ts';
import { stringifyJson } from '../page/json.ts';
import type { Plan, PlannedRequest } from './plan.ts';
import { planRoutes } from './plan-routes.ts';
import { planRequest, REQUEST_KEYS, routeName, type Surroundings } from './request.ts';
import { type GivenRecipe, isObject, Spot } from './spot.ts';
import { sortTargets, type Target } from './targets.ts';

export type { Target } from './targets.ts';

function readSettings({ values, source, place }: GivenRecipe, spot: Spot, options: Layer): CrawlSettings {
  const { start: _start, routes: _routes, $schema: _schema, ...own } = values;
  for (const [key, value] of Object.entries(own)) {
    if (/^(url|start[_-]?urls?)$/i.test(key) || (key === 'urls' && Array.isArray(value))) {
      throw spot.at(key).mistake("Start URLs go under 'start', and the path of a list of them under 'urls'.");
    }
    if (!optionNamed(crawlOptions, key)) throw spot.unknown(key, ['start', 'routes', ...Object.keys(crawlOptions)]);
  }
  const settings = parseOptions(
    crawlOptions,
    { values: own, source, place: place && ((key) => place([key])) },
    options,
  );
  if (settings.replay && !settings.cache)
    throw new CrawlError('INVALID_OPTIONS', '--replay needs the --cache to replay from.');
  return settings;
}

/** Whether the crawl or a start request asks for a browser. A route's own requests are not known yet. */
export function rendersAtStart({ settings, start }: Pick<Plan, 'settings' | 'start'>): boolean {
  return settings.render !== 'never' || start.some(({ options }) => (options?.render ?? 'never') !== 'never');
}

/** Checks what a crawl was asked to do, before anything is fetched. `options` override the recipe's. */
export async function makePlan(targets: Target[], options: Layer): Promise<Plan> {
  const { recipe, requests } = await sortTargets(targets);
  const root = new Spot(recipe);
  const settings = readSettings(recipe, root, options);
  const { description, ...routing } = await planRoutes(recipe.values.routes, settings, root);

  const { routes } = routing;
  const [route = ''] = Object.keys(routes);
  const around: Surroundings = { routes, route, source: recipe.source, render: settings.render };
  const sending = { method: settings.method, body: settings.body, form: settings.form };
  // A list's URLs are read only later, and a GET with a body would fail each of them.
  if (settings.urls) toAsk(new URL('https://example.com/'), sending);
  const fromRecipe = ([given, spot]: [unknown, Spot]): PlannedRequest => {
    if (isObject(given) && !(given instanceof URL)) {
      spot.read(given, 'route', routeName(routes));
      spot.object(given, [...REQUEST_KEYS, ...Object.keys(given).filter((key) => key in crawlOptions)]);
    }
    return spot.check(() => planRequest(given, startUrl, around, sending));
  };
  const fromTarget = (given: unknown): PlannedRequest => {
    const plan = (): PlannedRequest => planRequest(given, startUrl, { ...around, source: 'code' }, sending);
    return typeof given === 'string' ? plan() : new Spot({ source: 'code' }).check(plan);
  };
  const start = [...root.at('start').items(recipe.values.start).map(fromRecipe), ...requests.map(fromTarget)];
  if (start.length === 0 && !settings.urls) {
    throw root.mistake("There is no start URL. Give one as an argument, with --urls, or as a recipe's 'start'.");
  }
  if (settings.waitFor && !rendersAtStart({ settings, start })) {
    throw new CrawlError('INVALID_OPTIONS', '--wait-for needs --render always or --render auto.');
  }

  return {
    ...routing,
    settings,
    start,
    startRequest: (url, data) => ({ ask: toAsk(startUrl(url), sending), route, priority: 0, data }),
    review(counts) {
      const { warnings, nothingMatched } = routing.review(counts);
      return { warnings: [...(recipe.warnings ?? []), ...warnings], nothingMatched };
    },
    name: recipe.name,
    routesDigest: createHash('sha256').update(stringifyJson(description)).digest('hex').slice(0, 32),
  };
}
