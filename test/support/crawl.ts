import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CrawlOptions, crawl } from '../../src/index.ts';
import { antcrawl, parseLines, scratch } from './cli.ts';
import { upTo } from './site.ts';

/** The sorted titles of the records that are pages. */
export const titlesOf = (records: { title?: unknown; error?: unknown }[]) =>
  records.flatMap(({ title, error }) => (error ? [] : String(title))).sort();

/** The titles of a `numbered` site. */
export const allTitles = (size: number) => upTo(size).map(String).sort();

/** Crawls through the library, on a state of its own and with short retry delays. */
export async function collect(start: Parameters<typeof crawl>[0] | object, options: CrawlOptions = {}) {
  const run = crawl(start as string, { state: scratch(), retryDelay: 10, ...options });
  const records: Record<string, unknown>[] = [];
  for await (const record of run) records.push(record);
  const at = (path: string) =>
    records.find(({ requestUrl }) => String(requestUrl).replace(/^\w+:\/\/[^/]+/, '') === path);
  return { records, titles: titlesOf(records), at, summary: await run.done };
}

/** Starts `antcrawl crawl` into out.jsonl, with short retry delays. `result` adds that file's records to the exit. */
export function startCrawl(args: (string | number)[], cwd = scratch()) {
  const child = antcrawl(['crawl', '--retry-delay', '10ms', '-o', 'out.jsonl', ...args], { cwd });
  const result = async () => {
    const exit = await child.exit;
    const output = join(cwd, 'out.jsonl');
    const records = existsSync(output) ? parseLines(readFileSync(output, 'utf8')) : [];
    return { ...exit, records, titles: titlesOf(records) };
  };
  return Object.assign(child, { result });
}
