import { CrawlError } from '../errors.ts';
import type { RequestSettings } from '../options/request-options.ts';
import type { Page } from '../page/page.ts';
import { sleep, watchAbort } from './abort.ts';
import { startUrl, toAsk } from './ask.ts';
import type { Ask, Hop, Reply, Transport } from './hop.ts';
import type { Limiter } from './limiter.ts';
import { begin, nextStep, retryAfterMs } from './next-step.ts';
import { sharesSecrets, siteOf } from './site.ts';
import { toPage } from './to-page.ts';

/** A fetch is `waiting` for its turn, then `running`, with `retrying` between attempts, and ends `done` or `failed`. */
export type FetchStatus = 'waiting' | 'running' | 'retrying' | 'done' | 'failed';

export interface StatusDetails {
  url: string;
  /** The attempt that runs or is waited for, from 1. */
  attempt: number;
  /** With `retrying`: what went wrong. */
  why?: string;
  /** With `retrying`: the wait until the next attempt. */
  delayMs?: number;
}

export interface FetchHooks {
  /** Stops the fetch, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  onStatus?(status: FetchStatus, details: StatusDetails): void;
  /**
   * The decompressed bytes of the body so far, from 0 again in each attempt. `total` is known where the body has a
   * declared length and no compression.
   */
  onProgress?(received: number, total: number | undefined): void;
}

/** What a fetch works with. */
export interface Means extends Pick<Hop, 'cookies' | 'sink'> {
  send: Transport;
  limiter?: Limiter;
}

/** Follows one request from hop to hop until it ends in a page. */
export async function fetchWith(
  means: Means,
  given: string | URL,
  settings: RequestSettings,
  { signal: outer, onStatus, onProgress }: FetchHooks,
): Promise<Page> {
  const start = startUrl(given instanceof URL ? given.href : given);
  const ask = toAsk(start, { method: settings.method, body: settings.body, form: settings.form });
  const deadline = settings.maxTime === undefined ? undefined : startDeadline(ask, settings.maxTime, outer);
  const signal = deadline?.signal ?? outer;
  const { limiter, cookies, sink } = means;
  let course = begin(ask);
  let spentMs = 0;
  const tell = (status: FetchStatus, more?: Partial<StatusDetails>) =>
    onStatus?.(status, { url: course.next.url, attempt: course.attempts, ...more });
  try {
    tell('waiting');
    for (let isNewAttempt = true; ; ) {
      signal?.throwIfAborted();
      const { url, method, body, headers } = course.next;
      const target = course.next === ask ? start : new URL(url);
      const named = target === start || siteOf(target) === siteOf(start);
      const trusted = target === start || sharesSecrets(start, target);
      const slot = limiter && (await limiter.take(target.hostname, signal));
      const beforeResend = slot?.renew;
      const startedAtMs = performance.now();
      let result: Reply | CrawlError;
      try {
        if (isNewAttempt) tell('running');
        const { types } = settings;
        // biome-ignore format: one field a line would bury the loop
        result = await means.send({
          url, method, body, headers, settings, named, trusted, cookies, types, beforeResend, sink, onProgress, spentMs, signal,
        });
      } catch (error) {
        if (signal?.aborted || !(error instanceof CrawlError)) throw error;
        result = error;
      } finally {
        slot?.release();
      }
      const step = nextStep(ask, course, result, settings);
      if (step.kind === 'fail') throw step.error;
      if (step.kind === 'page') {
        const page = toPage(wanted(result as Reply, url), course, settings);
        tell('done');
        return page;
      }
      course = step.course;
      isNewAttempt = step.kind === 'retry';
      spentMs = isNewAttempt ? 0 : spentMs + performance.now() - startedAtMs;
      if (step.kind === 'retry') {
        const delayMs = Math.max(step.delayMs, askedDelayMs(result, url, settings));
        tell('retrying', { why: step.why, delayMs });
        await sleep(delayMs, signal);
      }
    }
  } catch (error) {
    tell('failed');
    throw error;
  } finally {
    deadline?.clear();
  }
}

function wanted(reply: Reply, url: string): Reply {
  if (!reply.unwanted) return reply;
  const message = `${url} is ${reply.contentType}, which is not among --types.`;
  throw new CrawlError('WRONG_TYPE', message, { url, status: reply.status });
}

/** The wait that the server asks for. To come back earlier would be rude, so one that is too long is a failure. */
function askedDelayMs(result: Reply | CrawlError, url: string, { retryMaxDelay }: RequestSettings): number {
  if (result instanceof CrawlError) return 0;
  const delayMs = retryAfterMs(result.headers) ?? 0;
  if (delayMs <= retryMaxDelay) return delayMs;
  const { status } = result;
  const message = `${url} answered ${status}, and asks for a wait of ${Math.ceil(delayMs / 1000)} s. Raise --retry-max-delay to wait that long.`;
  throw new CrawlError('HTTP_STATUS', message, { url, status });
}

function startDeadline({ url }: Ask, maxTimeMs: number, outer: AbortSignal | undefined) {
  const controller = new AbortController();
  const message = `${url}: no page after ${maxTimeMs} ms. Raise --max-time to try for longer.`;
  const timer = setTimeout(() => controller.abort(new CrawlError('TIMEOUT', message, { url, sent: true })), maxTimeMs);
  const unwatch = outer && watchAbort(outer, (reason) => controller.abort(reason));
  if (outer?.aborted) controller.abort(outer.reason);
  const clear = () => {
    clearTimeout(timer);
    unwatch?.();
  };
  return { signal: controller.signal, clear };
}
