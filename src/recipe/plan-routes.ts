import type { CrawlSettings } from '../options/crawl-options.ts';
import { plainRoute } from './plain-route.ts';
import type { Plan, PlannedRoute } from './plan.ts';
import { isObject, type Spot } from './spot.ts';

/** The name of the one route that a plain crawl or the extraction options make. */
const ONLY_ROUTE = 'page';

interface Routes extends Pick<Plan, 'routes' | 'plain' | 'code' | 'review'> {
  /** What the routes do, as JSON can hold it. */
  description: unknown;
}

const noReview: Plan['review'] = () => ({ warnings: [], nothingMatched: false });

async function fromOptions(settings: CrawlSettings, root: Spot): Promise<Routes> {
  const { each, fields, follow } = settings;
  const shared = { plain: !each && !fields, code: false, description: [each, fields, follow] };
  if (shared.plain && !follow) return { ...shared, routes: { [ONLY_ROUTE]: plainRoute(settings) }, review: noReview };
  const { compileOptions } = await import('./rules/compile.ts');
  const { routes, review } = compileOptions(ONLY_ROUTE, settings, root);
  if (!shared.plain) return { ...shared, routes, review };
  return { ...shared, routes: { [ONLY_ROUTE]: plainRoute(settings, routes[ONLY_ROUTE]) }, review };
}

async function fromRecipe(given: unknown, settings: CrawlSettings, spot: Spot): Promise<Routes> {
  const flag = (settings.each && 'each') ?? (settings.fields && 'field') ?? (settings.follow && 'follow');
  if (flag) throw spot.mistake(`--${flag} makes a route of its own. Move it into one of these, or leave them out.`);
  if (!isObject(given) || Object.keys(given).length === 0) throw spot.mistake('expected one or more routes by name');
  const entries = Object.entries(given);
  const functions = entries.filter(([, route]) => typeof route === 'function');
  const [generator] = functions.find(([, route]) => /Generator/.test((route as object).constructor.name)) ?? [];
  if (generator) throw spot.at(generator).mistake('a route cannot be a generator. Call emit in place of yield');

  const description = entries.map(([name, route]) => [name, typeof route === 'function' ? String(route) : route]);
  const shared = { plain: false, code: functions.length > 0, description };
  if (functions.length < entries.length) {
    const { compileRoutes } = await import('./rules/compile.ts');
    return { ...shared, ...compileRoutes(given, settings, spot) };
  }
  if (settings.markdown) throw spot.mistake('--markdown adds nothing to what they emit. Call page.markdown() in one.');
  return { ...shared, routes: given as Record<string, PlannedRoute>, review: noReview };
}

/** The routes of a crawl: those that its recipe gives, or else the one that its options make. */
export function planRoutes(given: unknown, settings: CrawlSettings, root: Spot): Promise<Routes> {
  return given === undefined ? fromOptions(settings, root) : fromRecipe(given, settings, root.at('routes'));
}
