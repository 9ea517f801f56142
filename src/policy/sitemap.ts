import { PassThrough, pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { CrawlError, messageOf } from '../errors.ts';
import { isHttp } from '../fetch/ask.ts';
import type { BodySink } from '../fetch/hop.ts';
import { type SitemapEvents, type SitemapFormat, textFormat, xmlFormat } from './sitemap-formats.ts';

/** The protocol's limit on one sitemap, decompressed. */
export const SITEMAP_LIMIT_BYTES = 50 * 1024 * 1024;

/** Enough to tell gzip and UTF-16. */
const MAGIC_BYTES = 2;

/**
 * Reads a sitemap as it arrives: a urlset, an index or a list of URLs, gzipped or not.
 * `write` and `finish` reject with `TOO_LARGE` past the limit, and with `TRUNCATED` or `PROTOCOL` for bad gzip.
 */
export class SitemapReader implements BodySink {
  /** Absolute http and https URLs, in the order listed. */
  readonly pages: string[] = [];
  /** The sitemaps that an index lists. */
  readonly sitemaps: string[] = [];
  readonly #url: string;
  readonly #input = new PassThrough();
  readonly #reading: Promise<void>;
  #recognised = false;

  constructor(url: string) {
    this.#url = url;
    this.#reading = this.#read();
    // The next `write` or `finish` reports a failure, and after `abort` there is nobody to tell.
    this.#reading.catch(() => {});
  }

  /** False for what is no sitemap, such as an HTML page served at /sitemap.xml. */
  get recognised(): boolean {
    return this.#recognised;
  }

  write(chunk: Uint8Array): Promise<void> | undefined {
    if (this.#input.destroyed) return this.#reading;
    if (this.#input.write(chunk)) return undefined;
    return new Promise<void>((resolve) => {
      const wake = () => {
        this.#input.off('drain', wake).off('close', wake);
        resolve(this.#input.destroyed ? this.#reading : undefined);
      };
      this.#input.on('drain', wake).on('close', wake);
    });
  }

  finish(): Promise<void> {
    this.#input.end();
    return this.#reading;
  }

  async abort(): Promise<void> {
    this.#input.destroy();
  }

  async #read(): Promise<void> {
    const url = this.#url;
    const events: SitemapEvents = {
      onRecognised: () => {
        this.#recognised = true;
      },
      onPage: (location) => this.#add(this.pages, location),
      onSitemap: (location) => this.#add(this.sitemaps, location),
    };
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    let format: SitemapFormat | undefined;
    let bytes = 0;
    try {
      for await (const chunk of withMagic(unzipped(withMagic(this.#input), url))) {
        bytes += chunk.length;
        if (bytes > SITEMAP_LIMIT_BYTES) {
          throw new CrawlError('TOO_LARGE', `${url} is larger than the 50 MB that a sitemap may be`, { url });
        }
        decoder ??= new TextDecoder(encodingOf(chunk));
        let text = decoder.decode(chunk, { stream: true });
        if (!format) text = text.trimStart();
        if (text === '') continue;
        format ??= text.startsWith('<') ? xmlFormat(url, events) : textFormat(events);
        format.write(text);
      }
      format?.end();
    } finally {
      this.#input.destroy();
    }
  }

  #add(list: string[], location: string): void {
    const text = location.trim();
    // Not `URL.canParse`, which on Node 20 refuses letters such as ü once its caller is optimised.
    const url = text === '' ? null : URL.parse(text, this.#url);
    if (url && isHttp(url)) list.push(url.href);
  }
}

/** The same bytes, with the first chunk long enough to recognise. */
async function* withMagic(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes: Buffer = head ? Buffer.concat([head, chunk]) : chunk;
    head = head && bytes.length < MAGIC_BYTES ? bytes : undefined;
    if (!head) yield bytes;
  }
}

async function* unzipped(chunks: AsyncGenerator<Buffer>, url: string): AsyncGenerator<Buffer> {
  const { done, value: first } = await chunks.next();
  if (done) return;
  const output = first[0] === 0x1f && first[1] === 0x8b ? createGunzip() : new PassThrough();
  output.write(first);
  // A failure on either side destroys `output`, and so is thrown below.
  pipeline(chunks, output, () => {});
  try {
    yield* output;
  } catch (cause) {
    const code = (cause as NodeJS.ErrnoException).code === 'Z_BUF_ERROR' ? 'TRUNCATED' : 'PROTOCOL';
    throw new CrawlError(code, `${url} is a damaged gzip file: ${messageOf(cause)}`, { url, cause });
  }
}

function encodingOf(head: Buffer): string {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  return head[0] === 0xfe && head[1] === 0xff ? 'utf-16be' : 'utf-8';
}
