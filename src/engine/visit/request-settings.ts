import { LRUCache } from 'lru-cache';
import { type CrawlSettings, crawlOptions } from '../../options/crawl-options.ts';
import { override, parseLayer } from '../../options/parse.ts';
import type { Plan } from '../../recipe/plan.ts';
import type { RequestOverrides } from '../../recipe/recipe.ts';

const HTML_TYPES = ['text/html', 'application/xhtml+xml'];
const DATA_TYPES = [
  'text/*',
  'application/json',
  'application/*+json',
  'application/x-ndjson',
  'application/xml',
  'application/*+xml',
];

/** Gives the settings for a request: the crawl's, under the request's own options. Equal options give one object. */
export function settingsByRequest({ settings, plain }: Plan): (options?: RequestOverrides) => CrawlSettings {
  const base = { ...settings, types: settings.types ?? (plain ? HTML_TYPES : DATA_TYPES) };
  const known = new LRUCache<string, CrawlSettings>({
    max: 100,
    memoMethod: (json) =>
      override<CrawlSettings>(base, parseLayer(crawlOptions, { values: JSON.parse(json), source: 'code' })),
  });
  return (options) => (options ? known.memo(JSON.stringify(options)) : base);
}
