import type { CheerioAPI } from 'cheerio';
import { messageOf } from '../errors.ts';
import { cheerioOf } from './cheerio.ts';
import { decode, encodingOf } from './encoding.ts';
import { parseJson } from './json.ts';
import { hrefsOn, resolveLink, titleOf } from './links.ts';
import { markdownOf } from './markdown/markdown.ts';
import type { PageInit, ResponseHeaders, Timings } from './response.ts';

/** The response to a request, after redirects and decompression. Each reading of the body is made when first used. */
export class Page {
  /** The final URL. */
  readonly url: string;
  readonly status: number;
  readonly headers: ResponseHeaders;
  readonly httpVersion: string;
  /** The media type in lower case, without parameters. */
  readonly contentType: string;
  readonly body: Uint8Array;
  /** The size of the body, also where it went to a file. */
  readonly bytes: number;
  /** The URLs that were left behind, in order. */
  readonly redirects: string[];
  readonly attempts: number;
  readonly timings: Timings;
  /** Where `save` has put the body, from the working folder. `body` is then empty unless it is text. */
  readonly file: string | undefined;

  readonly #init: PageInit;
  #encoding: string | undefined;
  #text: string | undefined;
  #links: string[] | undefined;
  #$: CheerioAPI | undefined;

  constructor(init: PageInit) {
    this.url = init.url;
    this.status = init.status;
    this.headers = init.headers;
    this.httpVersion = init.httpVersion;
    this.contentType = init.contentType;
    this.body = init.body;
    this.bytes = init.bytes;
    this.redirects = init.redirects;
    this.attempts = init.attempts;
    this.timings = init.timings;
    this.file = init.file;
    this.#init = init;
  }

  /** The WHATWG name of the body's encoding, such as `UTF-8` or `GBK`. */
  get encoding(): string {
    this.#encoding ??= encodingOf(this.#init);
    return this.#encoding;
  }

  /** The decoded body, without a byte order mark. */
  get text(): string {
    this.#text ??= decode(this.body, this.encoding).replace(/^\ufeff/, '');
    return this.#text;
  }

  /** As `document.title`. It is null for a page that is not HTML. */
  get title(): string | null {
    return titleOf(this);
  }

  /** The http(s) URLs that the page's links, frames and refresh lead to: absolute, without fragment, each once. */
  get links(): string[] {
    this.#links ??= [...new Set(hrefsOn(this).flatMap((href) => resolveLink(this, href)?.href ?? []))];
    return this.#links;
  }

  /** The cheerio API, on the tree that a browser builds. An XML page is read as XML. */
  get $(): CheerioAPI {
    this.#$ ??= cheerioOf(this);
    return this.#$;
  }

  /** The body as JSON. An integer beyond 2^53 becomes a BigInt. Throws a SyntaxError for a body that is not JSON. */
  json<T = unknown>(): T {
    try {
      return parseJson(this.text) as T;
    } catch (cause) {
      throw new SyntaxError(`${this.url} is not JSON (its type is ${this.contentType}): ${messageOf(cause)}`, {
        cause,
      });
    }
  }

  /** The page's main content as GitHub Flavored Markdown, with absolute links. */
  markdown(): string {
    return markdownOf(this);
  }
}
