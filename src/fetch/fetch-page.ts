import { CrawlError } from '../errors.ts';
import { type Layer, parseOptions } from '../options/parse.ts';
import { type RequestOptions, requestOptions } from '../options/request-options.ts';
import type { Page } from '../page/page.ts';
import { CookieJar } from './auth/cookie-jar.ts';
import { Client } from './client.ts';
import { type FetchHooks, fetchWith } from './fetch-loop.ts';

/** The request options, and ways to watch and stop a fetch. */
export type FetchOptions = RequestOptions & FetchHooks;

/** Parts a fetch's hooks from the options that the schema checks. Throws `INVALID_OPTIONS`. */
export function splitHooks({ signal, onStatus, onProgress, ...values }: FetchHooks): {
  hooks: FetchHooks;
  layer: Layer;
} {
  if (signal != null && typeof signal.throwIfAborted !== 'function') {
    throw new CrawlError('INVALID_OPTIONS', 'signal: expected an AbortSignal');
  }
  if ([onStatus, onProgress].some((hook) => hook != null && typeof hook !== 'function')) {
    throw new CrawlError('INVALID_OPTIONS', 'onStatus and onProgress: expected a function');
  }
  return { hooks: { signal, onStatus, onProgress }, layer: { values, source: 'code' } };
}

/**
 * Fetches one URL, with redirects and retries, and leaves no connection open. For many, use `createFetcher`.
 *
 * Rejects with a {@link CrawlError}, also for a status of 400 or more, or with the reason of an aborted `signal`.
 */
export async function fetchPage(url: string | URL, options: FetchOptions = {}): Promise<Page> {
  const { hooks, layer } = splitHooks(options);
  const settings = parseOptions(requestOptions, layer);
  const client = new Client();
  try {
    return await fetchWith({ send: client.send, cookies: new CookieJar() }, url, settings, hooks);
  } finally {
    await client.close();
  }
}
