import type { Timings } from '../../page/response.ts';
import { watchAbort } from '../abort.ts';
import { Fault } from '../fault.ts';
import type { Hop, Reply, ReplyHead } from '../hop.ts';
import { isRedirect } from '../redirect.ts';
import { declaredType } from './content-type.ts';
import { Download, isUnwanted, NO_BYTES, type Owner } from './download.ts';
import { hasBody, type WireHead } from './response-head.ts';

/** A body that nobody wants is still read if it is this small and this quick, since that keeps its connection. */
const MAX_DISCARD_BYTES = 32 * 1024;
const MAX_DISCARD_MS = 50;

/** What an exchange can ask of the connection that carries it. */
export interface Wire {
  pause(): void;
  resume(): void;
  cancel(): void;
}

/**
 * One request and its response, whatever the HTTP version: its deadlines, its signal and its result. A connection
 * reports to it, and none of those calls throws. Its timer is what keeps the process alive; no socket does.
 */
export class Exchange implements Owner {
  readonly hop: Hop;
  /** Rejects with a `Fault`, the signal's reason, or what one of the hop's own functions threw. */
  readonly reply: Promise<Reply>;
  readonly #timings: Timings = { dnsMs: 0, connectMs: 0, firstByteMs: 0, totalMs: 0 };
  readonly #startedAtMs = performance.now();
  #heardAtMs = this.#startedAtMs;
  #resolve!: (reply: Reply) => void;
  #reject!: (error: unknown) => void;
  #timer: NodeJS.Timeout | undefined;
  #unwatch: (() => void) | undefined;
  #connecting: AbortController | undefined;
  #wire: Wire | undefined;
  #head: ReplyHead | undefined;
  #download: Download | undefined;
  #discardedBytes = 0;
  #isUnwanted = false;
  #isSent = false;
  #isPaused = false;
  #isSettled = false;

  constructor(hop: Hop) {
    this.hop = hop;
    this.reply = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#unwatch = hop.signal && watchAbort(hop.signal, (reason) => this.fail(reason));
  }

  /** Begins the wait for a connection. The signal aborts, with the reason, if the exchange ends meanwhile. */
  connect(): AbortSignal {
    this.#connecting = new AbortController();
    this.#arm();
    return this.#connecting.signal;
  }

  resolved(): void {
    this.#timings.dnsMs = this.#elapsedMs();
  }

  /** The request goes out on `wire`. */
  attach(wire: Wire): void {
    if (this.#connecting) {
      this.#timings.connectMs = this.#elapsedMs();
      this.#connecting = undefined;
      this.heard();
    }
    this.#wire = wire;
    this.#isSent = true;
    this.#arm();
  }

  /** The server sent or took some bytes. */
  heard(): void {
    this.#heardAtMs = performance.now();
  }

  head({ status, statusText, httpVersion, headers }: WireHead, declaredBytes: number | undefined): void {
    if (this.#isSettled) return;
    const { hop } = this;
    const contentType = declaredType(headers['content-type']) ?? '';
    const head = { status, statusText, httpVersion, headers, contentType };
    this.#head = head;
    this.#timings.firstByteMs = this.#elapsedMs();
    try {
      if (headers['set-cookie']) hop.cookies.accept(hop.url, headers['set-cookie'].split('\n'));
      this.#isUnwanted = contentType !== '' && hasBody('GET', status) && isUnwanted(hop, head);
      if (this.#isDispensable(head)) {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#discard(), MAX_DISCARD_MS);
        if ((declaredBytes ?? 0) > MAX_DISCARD_BYTES) this.#discard();
      } else {
        this.#download = new Download(hop, head, declaredBytes, this);
        this.#download.start();
      }
    } catch (error) {
      this.fail(error);
    }
  }

  /** `chunk` is only lent: its memory is reused after the call. */
  data(chunk: Buffer): void {
    if (this.#isSettled) return;
    try {
      if (this.#download) this.#download.push(chunk);
      else this.#discardedBytes += chunk.length;
      if (this.#discardedBytes > MAX_DISCARD_BYTES) this.#discard();
    } catch (error) {
      this.fail(error);
    }
  }

  /** The whole response is in, and the connection has moved on. */
  end(): void {
    this.#wire = undefined;
    if (this.#isSettled) return;
    try {
      if (this.#download) this.#download.end();
      else this.#discard();
    } catch (error) {
      this.fail(error);
    }
  }

  pause(): void {
    this.#isPaused = true;
    this.#wire?.pause();
  }

  resume(): void {
    if (!this.#isPaused) return;
    this.#isPaused = false;
    this.heard();
    this.#wire?.resume();
  }

  succeed(body: Buffer, bytes: number, unwanted: boolean): void {
    if (!this.#head || !this.#settle()) return;
    const { status, statusText, httpVersion, headers, contentType } = this.#head;
    const timings = this.#timings;
    timings.totalMs = this.#elapsedMs();
    const reply = { status, statusText, httpVersion, headers, contentType, body, bytes, unwanted, timings };
    const sink = this.#download?.sink;
    if (sink) sink.finish().then(() => this.#resolve(reply), this.#reject);
    else this.#resolve(reply);
  }

  fail(error: unknown): void {
    if (error instanceof Fault) {
      // Where only the head counts, a fault in the body must not hide it.
      if (this.#head && (this.#head.status >= 400 || this.#isDispensable(this.#head))) {
        this.#discard();
        return;
      }
      error.sent ??= this.#isSent;
      error.status = this.#head?.status;
    }
    if (!this.#settle()) return;
    this.#connecting?.abort(error);
    const reject = () => this.#reject(error);
    const sink = this.#download?.sink;
    if (sink) sink.abort().then(reject, reject);
    else reject();
  }

  #isDispensable(head: ReplyHead): boolean {
    return this.#isUnwanted || (isRedirect(head) && this.hop.settings.maxRedirects > 0);
  }

  #discard(): void {
    this.succeed(NO_BYTES, 0, this.#isUnwanted);
  }

  #settle(): boolean {
    if (this.#isSettled) return false;
    this.#isSettled = true;
    clearTimeout(this.#timer);
    this.#unwatch?.();
    this.#download?.stop();
    this.#wire?.cancel();
    return true;
  }

  #elapsedMs(): number {
    return Math.round((performance.now() - this.#startedAtMs) * 100) / 100;
  }

  /** The deadline for the next sign of life. */
  #silenceEndsAtMs(): number {
    const { connectTimeout, idleTimeout } = this.hop.settings;
    if (this.#connecting) return this.#startedAtMs + connectTimeout;
    return (this.#wire && !this.#isPaused ? this.#heardAtMs : performance.now()) + idleTimeout;
  }

  #attemptEndsAtMs(): number {
    return this.#startedAtMs + this.hop.settings.timeout - (this.hop.spentMs ?? 0);
  }

  /** One timer serves every deadline, and is not touched as bytes arrive. */
  #arm(nowMs: number = this.#heardAtMs): void {
    clearTimeout(this.#timer);
    const waitMs = Math.round(Math.min(this.#silenceEndsAtMs(), this.#attemptEndsAtMs()) - nowMs);
    // After a busy spell timers run before sockets are read, so what came meanwhile gets its turn first.
    this.#timer = setTimeout(() => setImmediate(() => this.#checkDeadlines()), Math.max(1, waitMs));
  }

  #checkDeadlines(): void {
    if (this.#isSettled) return;
    const { connectTimeout, idleTimeout, timeout } = this.hop.settings;
    const nowMs = performance.now();
    const silenceEndsAtMs = this.#silenceEndsAtMs();
    const attemptEndsAtMs = this.#attemptEndsAtMs();
    if (nowMs < Math.min(silenceEndsAtMs, attemptEndsAtMs)) this.#arm(nowMs);
    else if (attemptEndsAtMs <= silenceEndsAtMs) {
      this.fail(
        new Fault('TIMEOUT', `the response was not complete after ${timeout} ms. Raise --timeout to wait longer`),
      );
    } else if (this.#connecting) {
      const what = `no connection after ${connectTimeout} ms. Raise --connect-timeout to wait longer`;
      this.fail(new Fault('CONNECT_TIMEOUT', what));
    } else {
      const what = `the server sent nothing for ${idleTimeout} ms. Raise --idle-timeout to wait longer`;
      this.fail(new Fault('IDLE_TIMEOUT', what));
    }
  }
}
