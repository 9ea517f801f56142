import type { ClientHttp2Session, ClientHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import { lazy } from '../../load.ts';
import type { Connection, Pool } from '../connect/pool.ts';
import { because, Fault, tlsAlert } from '../fault.ts';
import type { Exchange } from './exchange.ts';
import { Http2Stream, RESET, toFields } from './http2-stream.ts';
import type { WireRequest } from './request.ts';
import { MAX_HEAD_BYTES } from './response-head.ts';

const http2 = lazy<typeof import('node:http2')>('node:http2');

/** The default windows of 64 KB would allow only that much for each round trip. */
const STREAM_WINDOW_BYTES = 4 * 1024 * 1024;
const SESSION_WINDOW_BYTES = 16 * 1024 * 1024;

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
    let stream: ClientHttp2Stream;
    try {
      stream = this.#session.request(toFields(request), { endStream: !request.body });
    } catch (cause) {
      this.#retire();
      exchange.fail(new Fault('CONNECTION', `the connection closed${because(cause)}`, { cause, remedy: 'resend' }));
      return;
    }
    const wasProven = this.#hasAnswered;
    const place = ++this.#streams;
    this.#updateOffer();
    exchange.attach(
      new Http2Stream(stream, request, exchange, {
        left: (hadHead, wasCancelled) => {
          this.#streams--;
          this.#hasAnswered ||= hadHead;
          // The whole connection may have gone silent, and a retry must not wait on it again.
          this.#isRetired ||= wasCancelled && !hadHead;
          this.#updateOffer();
        },
        explain: (hadHead, error) => {
          const cause = this.#error ?? error;
          return hadHead
            ? new Fault('TRUNCATED', `the stream ended in the middle of the body${because(cause)}`, { cause })
            : this.#unanswered(stream, cause, { place, wasProven, isRepeatable: request.isRepeatable });
        },
      }),
    );
  }

  destroy(): void {
    this.#isRetired = true;
    this.#pool.remove(this);
    this.#session.destroy(undefined, this.#streams > 0 ? RESET.cancel : undefined);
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

  /** `place` is how many streams were open with this one, and `wasProven` whether one had been answered before it. */
  #unanswered(
    { id = Number.POSITIVE_INFINITY, rstCode }: ClientHttp2Stream,
    cause: NodeJS.ErrnoException | undefined,
    { place, wasProven, isRepeatable }: { place: number; wasProven: boolean; isRepeatable: boolean },
  ): Fault {
    const alert = tlsAlert(cause);
    if (alert) return alert;
    const isPastGoaway = id > this.#lastStreamId;
    const isUntouched = isPastGoaway || rstCode === RESET.refused || rstCode === RESET.http1Required;
    const sent = !isUntouched;
    if (rstCode === RESET.http1Required || rstCode === RESET.protocolError || cause?.code === 'ERR_HTTP2_ERROR') {
      const remedy = isUntouched || isRepeatable ? 'http1' : undefined;
      return new Fault('PROTOCOL', `HTTP/2 failed${because(cause)}. Try --http 1.1`, { cause, remedy, sent });
    }
    const othersWentFirst = isPastGoaway ? this.#lastStreamId > 0 : place > Math.max(1, this.#maxStreams);
    const isStale = wasProven && isRepeatable && (this.#isRetired || this.#socket.destroyed);
    const remedy = isUntouched && othersWentFirst ? 'requeue' : isUntouched || isStale ? 'resend' : undefined;
    return new Fault('CONNECTION', `the server ended the stream without an answer${because(cause)}`, {
      cause,
      remedy,
      sent,
    });
  }
}
