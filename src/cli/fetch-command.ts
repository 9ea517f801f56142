import { CrawlError } from '../errors.ts';
import { CookieJar } from '../fetch/auth/cookie-jar.ts';
import { Client } from '../fetch/client.ts';
import { type FetchHooks, fetchWith } from '../fetch/fetch-loop.ts';
import type { Transport } from '../fetch/hop.ts';
import { type FetchSettings, fetchOptions } from '../options/fetch-options.ts';
import { parseOptions } from '../options/parse.ts';
import { printable } from '../output/printable.ts';
import { isText } from '../page/media-type.ts';
import { Page } from '../page/page.ts';
import { formatBytes } from '../report/figures.ts';
import type { FetchOutput } from './fetch-output.ts';
import { progressBar } from './fetch-progress.ts';
import { INTERRUPTED, onInterrupt } from './interrupt.ts';
import { LiveLine } from './live-line.ts';

/** `antcrawl fetch`. Returns the exit code, or throws a `CrawlError`. */
export async function runFetch(url: string, flags: Record<string, unknown>): Promise<number> {
  const settings = parseOptions(fetchOptions, { values: flags, source: 'flag' });
  const output = settings.output
    ? await (await import('./fetch-output.ts')).FetchOutput.open(settings.output)
    : undefined;
  const line = new LiveLine();
  const client = new Client();
  const stop = new AbortController();
  onInterrupt(() => stop.abort());
  // A download cannot be resumed, so a closed terminal must not leave its part behind.
  process.once('SIGHUP', () => stop.abort());
  const send: Transport = async (hop) => {
    await output?.reset();
    if (settings.verbose) line.print(`${hop.method} ${hop.url}`);
    const reply = await client.send(hop);
    const { httpVersion, status, contentType, bytes, timings } = reply;
    if (settings.verbose)
      line.print(`  HTTP/${httpVersion} ${status} ${contentType} ${formatBytes(bytes)} ${timings.totalMs} ms`);
    return reply;
  };
  try {
    const means = { send, cookies: new CookieJar(), sink: output?.sink };
    const page = await fetchWith(means, url, settings, { signal: stop.signal, ...reporters(line, settings) });
    line.clear();
    await output?.commit(page.body);
    if (settings.info) await print(`${JSON.stringify(infoOf(page, output, settings))}\n`);
    else if (!output) await printBody(page);
    else if (line.live && !settings.quiet) line.print(`Saved ${formatBytes(page.bytes)} to ${settings.output}`);
    return 0;
  } catch (error) {
    line.clear();
    if (stop.signal.aborted) return INTERRUPTED;
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === 'EPIPE') return 0;
    if (error instanceof CrawlError && error.sent) {
      // Whatever the code, it was no bad usage: INVALID_URL also names a redirect that leads nowhere.
      line.print(`antcrawl: ${code}: ${message}`);
      return 1;
    }
    if (!syscall) throw error;
    line.print(`antcrawl: cannot write ${settings.output ?? 'the output'}: ${message}`);
    return 1;
  } finally {
    await Promise.all([client.close(), output?.close()]);
  }
}

function reporters(line: LiveLine, { quiet, verbose }: FetchSettings): FetchHooks {
  if (quiet || !(line.live || verbose)) return {};
  return {
    onProgress: line.live ? progressBar(line) : undefined,
    onStatus(status, { attempt, why, delayMs }) {
      if (status === 'retrying') line.print(`After ${why}, attempt ${attempt} follows in ${delayMs} ms`);
    },
  };
}

function infoOf(page: Page, output: FetchOutput | undefined, { encoding, defaultEncoding }: FetchSettings): object {
  const { url, status, headers, redirects, attempts, bytes, httpVersion, timings } = page;
  const read = output?.sample.length
    ? new Page({ ...page, body: Buffer.concat(output.sample), encoding, defaultEncoding })
    : page;
  const textEncoding = isText(page.contentType) ? read.encoding : null;
  return { url, status, headers, redirects, attempts, encoding: textEncoding, bytes, httpVersion, timings };
}

async function printBody(page: Page): Promise<void> {
  const isShown = process.stdout.isTTY;
  if (isText(page.contentType)) {
    return print(isShown ? printable(page.text.replaceAll('\r\n', '\n')).replace(/[^\n]$/, '$&\n') : page.text);
  }
  if (!isShown || page.bytes === 0) return print(page.body);
  const message = `${page.url} is ${page.contentType}, which a terminal cannot show. Save it with -o FILE.`;
  throw new CrawlError('WRONG_TYPE', message, { url: page.url, status: page.status });
}

function print(content: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) =>
    process.stdout.write(content, (error) => (error ? reject(error) : resolve())),
  );
}
