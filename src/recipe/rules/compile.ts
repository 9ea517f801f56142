import type { CrawlSettings } from '../../options/crawl-options.ts';
import type { Plan, PlannedRoute } from '../plan.ts';
import type { Spot } from '../spot.ts';
import { toRoute } from './apply.ts';
import { review } from './review.ts';
import { type Rules, readRules } from './rules.ts';

type Compiled = Pick<Plan, 'routes' | 'review'>;

function compile(given: Record<string, unknown>, all: Rules[], { markdown }: CrawlSettings): Compiled {
  const routes = { ...given } as Record<string, PlannedRoute>;
  for (const rules of all) {
    const sources = all.filter(({ into }) => into?.route === rules.name);
    const carried = sources.length > 0 ? sources.flatMap(({ fields }) => fields.map(({ name }) => name)) : undefined;
    routes[rules.name] = toRoute(rules, { markdown, carried });
  }
  const hasCode = all.length < Object.keys(given).length;
  return {
    routes,
    review(counts) {
      const verdict = review(all, counts);
      return hasCode && counts.records ? { ...verdict, nothingMatched: false } : verdict;
    },
  };
}

/** Makes functions of the routes that are written as data. Throws `INVALID_OPTIONS`. */
export function compileRoutes(given: Record<string, unknown>, settings: CrawlSettings, spot: Spot): Compiled {
  const all = Object.entries(given)
    .filter(([, route]) => typeof route !== 'function')
    .map(([name, route]) => readRules(name, route, spot.at(name), given));
  return compile(given, all, settings);
}

/** The one route that the options `each`, `fields` and `follow` make. Throws `INVALID_OPTIONS`. */
export function compileOptions(name: string, settings: CrawlSettings, spot: Spot): Compiled {
  const { each, fields = [], follow } = settings;
  const twice = fields.find(([field], index) => fields.findIndex(([other]) => other === field) < index);
  if (twice) throw spot.at('fields').mistake(`'${twice[0]}' is given twice`);
  const given = { [name]: { each, fields: Object.fromEntries(fields), follow } };
  return compile(given, [readRules(name, given[name], spot, given)], settings);
}
