import { createHash } from 'node:crypto';
import { CrawlError } from '../errors.ts';
import { startUrl, toAsk } from '../fetch/ask.ts';
import { type CrawlSettings, crawlOptions } from '../options/crawl-options.ts';
import { type Layer, optionNamed, parseOptions } from '../options/parse.ts';
import { stringifyJson } from '../page/json.ts';
import { plainRoute } from './plain-route.ts';
import type { Plan, PlannedRequest, PlannedRoute } from './plan.ts';
import { planRequest, REQUEST_KEYS, routeName, type Surroundings } from './request.ts';
import { type GivenRecipe, isObject, Spot } from './spot.ts';
import { sortTargets, type Target } from './targets.ts';

export { failureRecord } from './record.ts';
export type { Target } from './targets.ts';

/** The name of the one route that a plain crawl or the extraction flags make. */
const ONLY_ROUTE = 'page';

type Routes = Pick<Plan, 'routes' | 'plain' | 'code' | 'review'> & { description: unknown };

function refuse(message: string): never {
  throw new CrawlError('INVALID_OPTIONS', message);
}

function readSettings({ values, source, place }: GivenRecipe, spot: Spot, options: Layer): CrawlSettings {
  const { start: _start, routes: _routes, $schema: _schema, ...own } = values;
  const strays = Object.keys(own).filter((key) => !optionNamed(crawlOptions, key));
  spot.object(Object.fromEntries(strays.map((key) => [key, 0])), ['start', 'routes', ...Object.keys(crawlOptions)]);
  const settings = parseOptions(
    crawlOptions,
    { values: own, source, place: place && ((key) => place([key])) },
    options,
  );
  if (settings.replay && !settings.cache) refuse('--replay needs the --cache to replay from.');
  return settings;
}

async function planRoutes(given: unknown, settings: CrawlSettings, root: Spot): Promise<Routes> {
  const { each, fields, follow } = settings;
  const [flag] = Object.entries({ each, field: fields, follow }).find(([, value]) => value !== undefined) ?? [];
  const review: Plan['review'] = () => ({ warnings: [], nothingMatched: false });
  if (given === undefined) {
    const plain = each === undefined && fields === undefined;
    if (!flag) return { routes: { [ONLY_ROUTE]: plainRoute(settings) }, plain, code: false, review, description: [] };
    const { compileOptions } = await import('./rules/compile.ts');
    const compiled = compileOptions(ONLY_ROUTE, settings, root);
    const routes = plain ? { [ONLY_ROUTE]: plainRoute(settings, compiled.routes[ONLY_ROUTE]) } : compiled.routes;
    return { ...compiled, routes, plain, code: false, description: [each, fields, follow] };
  }
  const spot = root.at('routes');
  if (flag) throw spot.mistake(`--${flag} makes a route of its own. Move it into one of these, or leave them out.`);
  if (!isObject(given) || Object.keys(given).length === 0) throw spot.mistake('expected one or more routes by name');
  const entries = Object.entries(given);
  const description = entries.map(([name, route]) => [name, typeof route === 'function' ? String(route) : route]);
  const functions = entries.filter(([, route]) => typeof route === 'function');
  for (const [name, route] of functions) {
    if (/GeneratorFunction/.test((route as object).constructor.name)) {
      throw spot.at(name).mistake('a route cannot be a generator. Call emit and enqueue in place of yield');
    }
  }
  const shared = { plain: false, code: functions.length > 0, description };
  if (functions.length === entries.length) {
    if (settings.markdown) refuse('--markdown adds nothing to what a route emits. Call page.markdown() in the route.');
    return { ...shared, routes: given as Record<string, PlannedRoute>, review };
  }
  const { compileRoutes } = await import('./rules/compile.ts');
  return { ...shared, ...compileRoutes(given, settings, spot) };
}

/** Checks what a crawl was asked to do, before anything is fetched. `options` override the recipe's. */
export async function makePlan(targets: Target[], options: Layer): Promise<Plan> {
  const { recipe, requests } = await sortTargets(targets);
  const root = new Spot(recipe);
  const settings = readSettings(recipe, root, options);
  const { description, ...routing } = await planRoutes(recipe.values.routes, settings, root);

  const { routes } = routing;
  const [route = ONLY_ROUTE] = Object.keys(routes);
  const around: Surroundings = { routes, route, source: recipe.source };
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
