/** Lower-case names. A repeated header is joined with commas, but `set-cookie` with line feeds. */
export type ResponseHeaders = Record<string, string | undefined>;

/** Milliseconds from the start of the last hop until each step was complete. The first two are 0 on a reused connection. */
export interface Timings {
  dnsMs: number;
  connectMs: number;
  firstByteMs: number;
  totalMs: number;
}

/** What a page is made from. */
export interface PageInit {
  url: string;
  status: number;
  headers: ResponseHeaders;
  httpVersion: string;
  /** The media type in lower case, without parameters. */
  contentType: string;
  body: Uint8Array;
  /** The size of the body, also where it went to a file. */
  bytes: number;
  redirects: string[];
  attempts: number;
  timings: Timings;
  file?: string;
  /** The WHATWG name of an encoding that overrides what the page says. */
  encoding?: string;
  /** The WHATWG name of the encoding that replaces detection. */
  defaultEncoding?: string;
}
