import type { Socket } from 'node:net';
import type { Connection, Pool } from '../connect/pool.ts';
import { type ProxyServer, proxyFault } from '../connect/proxy.ts';
import { because, Fault, tlsAlert } from '../fault.ts';
import { ChunkedReader } from './chunked.ts';
import type { Exchange, Wire } from './exchange.ts';
import type { WireRequest } from './request.ts';
import { declaredLength, HeadReader, hasBody, isChunked, MAX_HEAD_BYTES, type WireHead } from './response-head.ts';
import { Upload } from './upload.ts';

/** Some servers and firewalls know a name only as browsers spell it. */
const SPELLINGS = new Map<string, string>(
  ['Host', 'User-Agent', 'Accept', 'Accept-Encoding', 'Referer', 'Cookie'].map((name) => [name.toLowerCase(), name]),
);

/** An HTTP/1.x connection, which carries one exchange at a time. */
export class Http1Connection implements Connection, Wire {
  readonly key: string;
  readonly isMultiplexed = false;
  readonly #socket: Socket;
  readonly #pool: Pool;
  /** Set where the socket ends at a proxy that is asked for whole URLs. */
  readonly #forwarder: ProxyServer | undefined;
  readonly #heads = new HeadReader();
  #exchange: Exchange | undefined;
  #upload: Upload | undefined;
  #requests = 0;
  #mayBeStale = false;
  #headBytes = 0;
  #isInBody = false;
  #chunks: ChunkedReader | undefined;
  /** Infinite for a body that ends with the connection. */
  #leftBytes = 0;
  #keepsAlive = false;

  constructor(key: string, socket: Socket, pool: Pool, forwarder: ProxyServer | undefined) {
    this.key = key;
    this.#socket = socket;
    this.#pool = pool;
    this.#forwarder = forwarder;
    socket.on('data', (chunk: Buffer) => this.#onData(chunk));
    socket.on('end', () => this.#onClose(undefined, true));
    socket.on('error', (error) => this.#onClose(error, false));
    socket.on('close', () => this.#onClose(undefined, false));
    socket.unref();
    pool.add(this);
  }

  send({ method, origin, path, headers, body, isRepeatable }: WireRequest, exchange: Exchange): void {
    this.#exchange = exchange;
    this.#mayBeStale = this.#requests++ > 0 && isRepeatable;
    this.#headBytes = 0;
    this.#isInBody = false;
    this.#keepsAlive = exchange.hop.settings.http !== '1.0' && !/close/i.test(headers.connection ?? '');
    exchange.attach(this);
    const version = exchange.hop.settings.http === '1.0' ? '1.0' : '1.1';
    let head = `${method} ${this.#forwarder ? origin : ''}${path} HTTP/${version}\r\n`;
    for (const name in headers) if (headers[name]) head += `${spell(name)}: ${headers[name]}\r\n`;
    if (this.#keepsAlive && !headers.connection) head += 'Connection: keep-alive\r\n';
    if (this.#forwarder?.authorization) head += `Proxy-Authorization: ${this.#forwarder.authorization}\r\n`;
    if (body) this.#socket.cork();
    this.#socket.write(`${head}\r\n`, 'latin1');
    this.#upload = body && new Upload(body, Boolean(headers.expect), this.#socket, exchange);
    if (body) this.#socket.uncork();
  }

  pause(): void {
    this.#socket.pause();
  }

  resume(): void {
    this.#socket.resume();
  }

  cancel(): void {
    this.#exchange = undefined;
    this.destroy();
  }

  destroy(): void {
    this.#upload?.stop();
    this.#pool.remove(this);
    this.#socket.destroy();
  }

  #onData(chunk: Buffer): void {
    const exchange = this.#exchange;
    if (!exchange) {
      this.destroy();
      return;
    }
    exchange.heard();
    try {
      const bodyAt = this.#isInBody ? 0 : this.#readHead(chunk, exchange);
      const endAt = bodyAt < 0 ? -1 : this.#readBody(chunk, bodyAt, exchange);
      if (endAt >= 0) this.#finish(endAt === chunk.length);
    } catch (error) {
      // On a used connection, what is no head is likely the tail of the body before, which was longer than declared.
      const isTail = this.#mayBeStale && !this.#isInBody && error instanceof Fault && error.code === 'PROTOCOL';
      exchange.fail(isTail ? new Fault(error.code, error.message, { remedy: 'resend' }) : error);
    }
  }

  /** Where the body begins in `chunk`, or -1. */
  #readHead(chunk: Buffer, exchange: Exchange): number {
    this.#headBytes += chunk.length;
    for (let head = this.#heads.read(chunk, 0); head; head = this.#heads.read(chunk, this.#heads.endedAt)) {
      if (head.status === 101) throw new Fault('PROTOCOL', 'the server switched to another protocol');
      if (head.status === 100) this.#upload?.proceed();
      if (head.status >= 100 && head.status < 200) continue;
      this.#beginBody(head, exchange);
      return this.#heads.endedAt;
    }
    if (this.#headBytes > 4 * MAX_HEAD_BYTES) throw new Fault('PROTOCOL', 'the server sends only interim responses');
    return -1;
  }

  #beginBody(head: WireHead, exchange: Exchange): void {
    const { status, headers, httpVersion } = head;
    const connection = headers.connection ?? headers['proxy-connection'] ?? '';
    this.#keepsAlive &&= httpVersion === '1.1' ? !/close/i.test(connection) : /keep-alive/i.test(connection);
    if (status === 407 && this.#forwarder) throw proxyFault(this.#forwarder, 407);
    if (status === 408 && this.#mayBeStale && !this.#keepsAlive) {
      throw new Fault('CONNECTION', 'the server timed the connection out', { remedy: 'resend' });
    }
    this.#isInBody = true;
    const isEmpty = !hasBody(exchange.hop.method, status);
    const hasChunks = !isEmpty && isChunked(head);
    const length = isEmpty ? 0 : hasChunks ? undefined : declaredLength(headers);
    this.#chunks = hasChunks ? new ChunkedReader() : undefined;
    this.#leftBytes = length ?? Number.POSITIVE_INFINITY;
    this.#upload?.answered(status);
    exchange.head(head, length);
  }

  /** Where the body ends in `chunk`, or -1. */
  #readBody(chunk: Buffer, from: number, exchange: Exchange): number {
    if (this.#chunks) return this.#chunks.read(chunk, from, exchange);
    const end = Math.min(chunk.length, from + this.#leftBytes);
    this.#leftBytes -= end - from;
    if (end > from) exchange.data(chunk.subarray(from, end));
    return this.#leftBytes === 0 ? end : -1;
  }

  #finish(isClean: boolean): void {
    const exchange = this.#exchange;
    if (!exchange) return;
    this.#exchange = undefined;
    if (isClean && this.#keepsAlive && this.#upload?.isComplete !== false) {
      this.#upload = undefined;
      if (this.#socket.isPaused()) this.#socket.resume();
      this.#pool.offer(this, true);
    } else this.destroy();
    exchange.end();
  }

  #onClose(cause: Error | undefined, isOrderly: boolean): void {
    const endsWithClose = isOrderly && this.#leftBytes === Number.POSITIVE_INFINITY;
    if (this.#isInBody && (this.#chunks ? this.#chunks.isWhole : endsWithClose)) this.#finish(false);
    this.#exchange?.fail(tlsAlert(cause) ?? this.#closeFault(cause));
    this.destroy();
  }

  #closeFault(cause: Error | undefined): Fault {
    const reason = because(cause);
    if (this.#isInBody)
      return new Fault('TRUNCATED', `the connection closed in the middle of the body${reason}`, { cause });
    if (this.#headBytes > 0) return this.#heads.cutShort();
    const remedy = this.#mayBeStale ? 'resend' : undefined;
    return this.#forwarder
      ? new Fault('PROXY', `the proxy ${this.#forwarder.label} hung up without an answer${reason}`, { cause, remedy })
      : new Fault('CONNECTION', `the server hung up without an answer${reason}`, { cause, remedy });
  }
}

function spell(name: string): string {
  return SPELLINGS.get(name) ?? name.replace(/(?<=^|-)[a-z]/g, (letter) => letter.toUpperCase());
}
