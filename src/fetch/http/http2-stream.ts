import type { ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2';
import type { ResponseHeaders } from '../../page/response.ts';
import type { Fault } from '../fault.ts';
import type { Exchange, Wire } from './exchange.ts';
import type { WireRequest } from './request.ts';
import { addHeader, declaredLength, hasBody } from './response-head.ts';
import { Upload } from './upload.ts';

/** RFC 9113, section 7. */
export const RESET = { protocolError: 1, refused: 7, cancel: 8, http1Required: 13 } as const;

const HTTP1_HEADERS = new Set([
  'host',
  'connection',
  'keep-alive',
  'proxy-connection',
  'upgrade',
  'te',
  'http2-settings',
]);

/** What a stream needs of its connection. */
interface Carrier {
  /** The stream is over. Without a head, it was given up or refused. */
  left(hadHead: boolean, wasCancelled: boolean): void;
  /** Why the stream ended before its response did. */
  explain(hadHead: boolean, error: Error | undefined): Fault;
}

/** Carries one exchange over one HTTP/2 stream. */
export class Http2Stream implements Wire {
  readonly #stream: ClientHttp2Stream;
  readonly #exchange: Exchange;
  readonly #carrier: Carrier;
  readonly #upload: Upload | undefined;
  #hasHead = false;
  #leftBytes: number | undefined;
  #hasEndFlag = false;
  #isOver = false;
  #error: Error | undefined;

  constructor(stream: ClientHttp2Stream, { body, headers }: WireRequest, exchange: Exchange, carrier: Carrier) {
    this.#stream = stream;
    this.#exchange = exchange;
    this.#carrier = carrier;
    this.#upload = body && new Upload(body, Boolean(headers.expect), stream, exchange, () => stream.end());
    // Node emits `end` for a stream that was reset too. Only here do they differ: a reset closes it first.
    const { push } = stream;
    stream.push = (chunk) => {
      if (chunk === null && !stream.closed && !stream.destroyed) this.#hasEndFlag = true;
      return push.call(stream, chunk);
    };
    const conclude = () => this.#conclude();
    stream
      .on('continue', () => this.#upload?.proceed())
      .on('response', (fields, _flags, raw?: string[]) => this.#onHead(Number(fields[':status']), raw ?? []))
      .on('error', (error) => {
        this.#error = error;
      })
      .on('end', conclude)
      .on('close', conclude);
  }

  pause(): void {
    this.#stream.pause();
  }

  resume(): void {
    this.#stream.resume();
  }

  cancel(): void {
    if (!this.#isOver) this.#leave(true);
  }

  #onHead(status: number, raw: string[]): void {
    const headers: ResponseHeaders = {};
    for (let index = 0; index < raw.length; index += 2) {
      const name = raw[index] as string;
      if (!name.startsWith(':')) addHeader(headers, name, raw[index + 1] as string);
    }
    this.#hasHead = true;
    // nghttp2 has already refused a length that is repeated or no number.
    this.#leftBytes = hasBody(this.#exchange.hop.method, status) ? declaredLength(headers) : 0;
    this.#upload?.answered(status);
    this.#exchange.heard();
    this.#exchange.head({ status, statusText: '', httpVersion: '2.0', headers }, this.#leftBytes);
    // Node announces the head a tick late, so a listener added any earlier could get the body first.
    this.#stream.on('data', (chunk: Buffer) => this.#onData(chunk));
  }

  #onData(chunk: Buffer): void {
    if (this.#leftBytes === 0) return;
    if (this.#leftBytes !== undefined) this.#leftBytes -= chunk.length;
    this.#exchange.heard();
    this.#exchange.data(chunk);
  }

  #conclude(): void {
    if (this.#isOver) return;
    const hasEnded = this.#hasEndFlag && this.#stream.readableEnded;
    const isWhole = this.#hasHead && (this.#leftBytes === undefined ? hasEnded : this.#leftBytes === 0);
    this.#leave(false);
    if (isWhole) this.#exchange.end();
    else this.#exchange.fail(this.#carrier.explain(this.#hasHead, this.#error));
  }

  #leave(wasCancelled: boolean): void {
    this.#isOver = true;
    this.#upload?.stop();
    if (!this.#stream.closed && (!this.#hasEndFlag || this.#upload?.isComplete === false))
      this.#stream.close(RESET.cancel);
    // Node frees a stream only once all that it has received is read.
    this.#stream.resume();
    this.#carrier.left(this.#hasHead, wasCancelled);
  }
}

export function toFields({ method, origin, path, headers }: WireRequest): OutgoingHttpHeaders {
  const fields: OutgoingHttpHeaders = {
    ':method': method,
    ':authority': headers.host || origin.slice(origin.indexOf('//') + 2),
    ':scheme': origin.startsWith('https') ? 'https' : 'http',
    ':path': path,
  };
  for (const name in headers) if (headers[name] && !HTTP1_HEADERS.has(name)) fields[name] = headers[name];
  return fields;
}
