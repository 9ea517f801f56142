import type { RequestSettings } from '../options/request-options.ts';
import type { ResponseHeaders, Timings } from '../page/response.ts';

/** What is asked of a URL. */
export interface Ask {
  /** Absolute, as `URL` serialises it, without a fragment. */
  url: string;
  method: string;
  body?: string | Uint8Array;
  /** The request's own, with lower-case names. A redirect to another site, or from https to http, drops them. */
  headers?: Record<string, string>;
}

/** One request and its response on the wire. A redirect or a retry is another hop. */
export interface Hop extends Ask {
  settings: RequestSettings;
  /** The linking page. It is cut or left out as a browser would. */
  referrer?: string;
  /** The user named this site, so it may have a private address. */
  named: boolean;
  /** The user's headers, cookies, credentials and client certificate may go to this URL. */
  trusted: boolean;
  cookies: {
    header(url: string, only?: 'httpOnly'): string | undefined;
    accept(url: string, setCookies: string[]): void;
  };
  /** The types whose bodies are downloaded, as in `--types`. All, if left out. */
  types?: readonly string[];
  /** Awaited before the hop is put on the wire a second time: after a Digest challenge, a stale connection or a dead proxy. */
  beforeResend?(): Promise<void>;
  /** Asked once the head of a wanted 2xx response is in. A sink takes the body, which is then not kept in memory. */
  sink?(head: ReplyHead): BodySink | undefined;
  /** `total` is known where the body has a declared length and no compression. */
  onProgress?(received: number, total: number | undefined): void;
  /** How much of `settings.timeout` the attempt's earlier hops have used. */
  spentMs?: number;
  signal?: AbortSignal;
}

/** Takes a body as it arrives, decompressed. Exactly one of `finish` and `abort` is called. */
export interface BodySink {
  /** A promise holds the download back until it settles. The chunk is the sink's to keep. */
  write(chunk: Uint8Array): Promise<void> | undefined;
  finish(): Promise<void>;
  abort(): Promise<void>;
}

export interface ReplyHead {
  status: number;
  statusText: string;
  httpVersion: '1.0' | '1.1' | '2.0';
  headers: ResponseHeaders;
  /** The media type in lower case, without parameters: as declared, or sniffed where none is. */
  contentType: string;
}

/** A complete response, of any status. */
export interface Reply extends ReplyHead {
  /** Decompressed. Empty where a sink took it or it is unwanted. */
  body: Buffer;
  /** Decompressed bytes that were downloaded. */
  bytes: number;
  /** A 2xx whose type is not among the hop's `types`, so that its body was not downloaded. */
  unwanted: boolean;
  timings: Timings;
  /** Where the body has been saved. */
  file?: string;
}

/** Sends a hop. It rejects with a `CrawlError`, the signal's reason or a sink's own error. Features wrap one. */
export type Transport = (hop: Hop) => Promise<Reply>;
