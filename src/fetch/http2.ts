import type { ClientHttp2Session, ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import { lazy } from '../load.ts';
import type { ResponseHeaders } from '../page/response.ts';
import type { Exchange } from './exchange.ts';
import { Fault, reasonOf, tlsAlert } from './fault.ts';
import type { Connection, Pool } from './pool.ts';
import type { WireRequest } from './request.ts';
import { addHeader, declaredLength, hasBody, MAX_HEAD_BYTES } from './response-head.ts';
import { Upload } from './upload.ts';

const http2 = lazy<typeof import('node:http2')>('node:http2');

// RFC 9113, section 7.
const PROTOCOL_ERROR = 1;
const REFUSED_STREAM = 7;
const CANCEL = 8;
const HTTP_1_1_REQUIRED = 13;

/** The default windows of 64 KB would allow only that much for each round trip. */
const STREAM_WINDOW_BYTES = 4 * 1024 * 1024;
const SESSION_WINDOW_BYTES = 16 * 1024 * 1024;
const HTTP1_HEADERS = new Set([
  'host',
  'connection',
  'keep-alive',
  'proxy-connection',
  'upgrade',
  'te',
  'http2-settings',
]);

/** An HTTP/2 connection, which stays on offer for as long as the server allows more streams. */
export class Http2Connection implements Connection {
  readonly key: string;
  readonly isMultiplexed = true;
  readonly #socket: Socket;
  readonly #session: ClientHttp2Session;
  readonly #pool: Pool;
  #streams = 0;
  #maxStreams = 100;
  #hasAnswered = false;
  #isRetired = false;
  /** After GOAWAY, the server has not touched any stream above this one. */
  #lastStreamId = Number.POSITIVE_INFINITY;
  #error: Error | undefined;

  constructor(key: string, socket: Socket, pool: Pool, origin: string) {
    this.key = key;
    this.#socket = socket;
    this.#pool = pool;
    const noteError = (error: Error) => {
      this.#error ??= error;
      this.#retire();
    };
    socket.on('error', noteError);
    this.#session = http2().connect(origin, {
      createConnection: () => socket,
      maxHeaderListPairs: 4096,
      maxSessionMemory: 1024,
      maxSendHeaderBlockLength: MAX_HEAD_BYTES,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES, maxHeaderListSize: MAX_HEAD_BYTES },
    });
    this.#session
      .on('connect', (session) => session.destroyed || session.setLocalWindowSize(SESSION_WINDOW_BYTES))
      .on('remoteSettings', ({ maxConcurrentStreams = this.#maxStreams }) => {
        this.#maxStreams = maxConcurrentStreams;
        this.#updateOffer();
      })
      .on('goaway', (_code, lastStreamId) => {
        this.#lastStreamId = lastStreamId;
        this.#retire();
      })
      .on('error', noteError)
      .on('close', () => this.#retire());
    socket.unref();
    pool.add(this);
  }

  send(request: WireRequest, exchange: Exchange): void {
    const { body, headers } = request;
    let stream: ClientHttp2Stream;
    try {
      stream = this.#session.request(toHeaders(request), { endStream: !body });
    } catch (cause) {
      this.#retire();
      exchange.fail(new Fault('CONNECTION', `the connection closed (${reasonOf(cause)})`, { cause, remedy: 'resend' }));
      return;
    }
    const mayBeStale = this.#hasAnswered && request.isRepeatable;
    let hasHead = false;
    let leftBytes: number | undefined;
    let streamError: Error | undefined;
    let isOver = false;
    const leave = () => {
      if (isOver) return;
      isOver = true;
      upload?.stop();
      if (!stream.closed && (!stream.readableEnded || upload?.isComplete === false)) {
        stream.close(CANCEL);
        stream.resume();
      }
      this.#streams--;
      this.#updateOffer();
    };
    this.#streams++;
    this.#updateOffer();
    exchange.attach({
      pause: () => stream.pause(),
      resume: () => stream.resume(),
      cancel: () => {
        // The whole connection may have gone silent, and a retry must not wait on it again.
        if (!hasHead && !isOver) this.#retire();
        leave();
      },
    });
    const upload = body && new Upload(body, Boolean(headers.expect), stream, exchange, () => stream.end());
    if (upload) stream.on('continue', () => upload.proceed());
    stream.on('response', (fields, _flags, raw?: string[]) => {
      const status = Number(fields[':status']);
      const received = fromHeaders(raw ?? []);
      hasHead = this.#hasAnswered = true;
      // nghttp2 has already refused a length that is repeated or no number.
      leftBytes = hasBody(request.method, status) ? declaredLength(received) : 0;
      upload?.answered(status);
      exchange.heard();
      exchange.head({ status, statusText: '', httpVersion: '2.0', headers: received }, leftBytes);
    });
    stream.on('data', (chunk: Buffer) => {
      if (leftBytes === 0) return;
      if (leftBytes !== undefined) leftBytes -= chunk.length;
      exchange.heard();
      exchange.data(chunk);
    });
    stream.on('error', (error) => {
      streamError = error;
    });
    const conclude = () => {
      if (isOver) return;
      // Node also ends a stream that was reset, or whose connection broke.
      const isWhole = leftBytes === undefined ? stream.readableEnded && !stream.rstCode : leftBytes === 0;
      leave();
      if (hasHead && isWhole) exchange.end();
      else exchange.fail(this.#fault(stream, streamError, hasHead, mayBeStale, request.isRepeatable));
    };
    stream.on('end', conclude).on('close', conclude);
  }

  destroy(): void {
    this.#isRetired = true;
    this.#pool.remove(this);
    this.#session.destroy(undefined, this.#streams > 0 ? CANCEL : undefined);
    this.#socket.destroy();
  }

  #retire(): void {
    this.#isRetired = true;
    this.#updateOffer();
  }

  #updateOffer(): void {
    if (!this.#isRetired && this.#streams < this.#maxStreams) this.#pool.offer(this, this.#streams === 0);
    else this.#pool.withdraw(this);
    // Not from within one of the session's own events.
    if (this.#streams === 0 && (this.#isRetired || this.#maxStreams === 0)) setImmediate(() => this.destroy());
  }

  #fault(
    { id = Number.POSITIVE_INFINITY, rstCode }: ClientHttp2Stream,
    streamError: Error | undefined,
    hasHead: boolean,
    mayBeStale: boolean,
    isRepeatable: boolean,
  ): Fault {
    const cause = this.#error ?? streamError;
    const reason = cause ? ` (${reasonOf(cause)})` : '';
    if (hasHead) return new Fault('TRUNCATED', `the stream ended in the middle of the body${reason}`, { cause });
    const isBroken = rstCode === PROTOCOL_ERROR || (cause as NodeJS.ErrnoException)?.code === 'ERR_HTTP2_ERROR';
    const needsHttp1 = rstCode === HTTP_1_1_REQUIRED;
    const isUntouched = needsHttp1 || rstCode === REFUSED_STREAM || id > this.#lastStreamId;
    const mayResend = isUntouched || (mayBeStale && (this.#isRetired || this.#socket.destroyed));
    const fault =
      tlsAlert(cause) ??
      (isBroken || needsHttp1
        ? new Fault('PROTOCOL', `HTTP/2 failed${reason}. Try --http 1.1`, {
            cause,
            remedy: isUntouched || isRepeatable ? 'http1' : undefined,
          })
        : new Fault('CONNECTION', `the server ended the stream without an answer${reason}`, {
            cause,
            remedy: mayResend ? 'resend' : undefined,
          }));
    if (isUntouched) fault.sent = false;
    return fault;
  }
}

function toHeaders({ method, origin, path, headers }: WireRequest): OutgoingHttpHeaders {
  const fields: OutgoingHttpHeaders = {
    ':method': method,
    ':authority': headers.host || origin.slice(origin.indexOf('//') + 2),
    ':scheme': origin.startsWith('https') ? 'https' : 'http',
    ':path': path,
  };
  for (const name in headers) if (headers[name] && !HTTP1_HEADERS.has(name)) fields[name] = headers[name];
  return fields;
}

function fromHeaders(raw: string[]): ResponseHeaders {
  const headers: ResponseHeaders = {};
  for (let index = 0; index < raw.length; index += 2) {
    const name = raw[index] as string;
    if (!name.startsWith(':')) addHeader(headers, name, raw[index + 1] as string);
  }
  return headers;
}
