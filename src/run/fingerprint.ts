import { hash } from 'node:crypto';
import { type CrawlSettings, crawlOptions } from '../options/crawl-options.ts';
import type { Option } from '../options/option.ts';
import { parseOptions } from '../options/parse.ts';
import { stringifyJson } from '../page/json.ts';
import type { Plan } from '../recipe/plan.ts';

/** Tells one crawl from another: by its start requests, its routes and the options that change its result. */
export function fingerprintOf({ start, routesDigest, settings }: Plan, listDigest: string): string {
  // Defaults are left out, so that a release with a new option or version still finds the crawls of the last.
  const defaults = parseOptions(crawlOptions);
  const written = (from: CrawlSettings, name: string): string | undefined =>
    stringifyJson(
      [from[name as keyof CrawlSettings]].flat().map((item) => (item instanceof RegExp ? `re:${item}` : item)),
    );
  const options = Object.entries<Option>(crawlOptions)
    .filter(([name, { shapesResult }]) => shapesResult && written(settings, name) !== written(defaults, name))
    .map(([name]) => `${name}=${written(settings, name)}`);
  return hash('sha256', stringifyJson([start, listDigest, routesDigest, options.sort()]));
}
