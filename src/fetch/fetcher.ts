import { CrawlError } from '../errors.ts';
import { crawlOptions } from '../options/crawl-options.ts';
import type { InputOf } from '../options/option.ts';
import { override, parseLayer, parseOptions } from '../options/parse.ts';
import { type RequestSettings, requestOptions } from '../options/request-options.ts';
import type { Page } from '../page/page.ts';
import { CookieJar } from './auth/cookie-jar.ts';
import { Client } from './client.ts';
import { type FetchHooks, fetchWith } from './fetch-loop.ts';
import { type FetchOptions, splitHooks } from './fetch-page.ts';
import { Limiter } from './limiter.ts';

const { concurrency, hostConcurrency, delay } = crawlOptions;
const fetcherOptions = { concurrency, hostConcurrency, delay, ...requestOptions };

/** The defaults for each fetch, and the limits that hold for all of them together. */
export type FetcherOptions = InputOf<typeof fetcherOptions> & FetchHooks;

/** Fetches pages with one cookie jar, one set of connections and one set of limits. */
export interface Fetcher {
  /** As `fetchPage`. `options` override the fetcher's own, and headers are merged by name. */
  fetch(url: string | URL, options?: FetchOptions): Promise<Page>;
  /** Lets the fetches that have begun finish, and closes the connections. A process exits without it too. */
  close(): Promise<void>;
}

/** Throws `INVALID_OPTIONS`. The fetcher's headers, cookies and credentials go to every URL that it is given. */
export function createFetcher(options: FetcherOptions = {}): Fetcher {
  const { hooks, layer } = splitHooks(options);
  const settings = parseOptions(fetcherOptions, layer);
  const client = new Client();
  const means = { send: client.send, cookies: new CookieJar(), limiter: new Limiter(settings) };
  let running = 0;
  let onIdle: (() => void) | undefined;
  let closing: Promise<void> | undefined;

  function fetchWithOwn(url: string | URL, own: FetchOptions): Promise<Page> {
    const given = splitHooks(own);
    const changes = parseLayer(requestOptions, given.layer);
    const { signal = hooks.signal, onStatus = hooks.onStatus, onProgress = hooks.onProgress } = given.hooks;
    const merged = Object.keys(changes).length > 0 ? override<RequestSettings>(settings, changes) : settings;
    return fetchWith(means, url, merged, { signal, onStatus, onProgress });
  }

  return {
    async fetch(url, own) {
      if (closing) throw new CrawlError('INVALID_OPTIONS', 'This fetcher is closed. Create another.');
      running++;
      try {
        return await (own ? fetchWithOwn(url, own) : fetchWith(means, url, settings, hooks));
      } finally {
        if (--running === 0) onIdle?.();
      }
    },
    close() {
      closing ??= new Promise<void>((resolve) => {
        onIdle = resolve;
        if (running === 0) resolve();
      }).then(() => client.close());
      return closing;
    },
  };
}
