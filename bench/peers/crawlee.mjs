// Crawlee at its fastest: storage in memory, no sessions, no slow start, no log, and records straight to a file.
import { createWriteStream } from 'node:fs';
import { Configuration, LogLevel, log } from '@crawlee/cheerio';

const { START_URL, MAX_PAGES, CONNECTIONS, OUTPUT } = process.env;

/** The pages link to the internet, which is out of bounds. */
export const SAME_ORIGIN = { strategy: 'same-origin' };

/** Crawls with a class of crawler. `recordOf` handles each page and gives its record. */
export async function run(Crawler, recordOf, options = {}) {
  log.setLevel(LogLevel.OFF);
  const output = createWriteStream(OUTPUT);
  const crawler = new Crawler(
    {
      minConcurrency: Number(CONNECTIONS),
      maxConcurrency: Number(CONNECTIONS),
      maxRequestsPerCrawl: Number(MAX_PAGES) || undefined,
      maxRequestRetries: 0,
      useSessionPool: false,
      persistCookiesPerSession: false,
      async requestHandler(context) {
        output.write(`${JSON.stringify(await recordOf(context))}\n`);
      },
      ...options,
    },
    new Configuration({ persistStorage: false, availableMemoryRatio: 0.8 }),
  );
  await crawler.run([START_URL]);
  output.end();
}
