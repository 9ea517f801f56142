import { constants } from 'node:buffer';
import { Readable } from 'node:stream';
import { sniffType } from '../../page/media-type.ts';
import { sleep } from '../abort.ts';
import { Fault } from '../fault.ts';
import type { BodySink, Hop, ReplyHead } from '../hop.ts';
import { isWanted } from './content-type.ts';
import { type Coding, codingsOf, decompress, decompressAtOnce } from './decompress.ts';
import { isChunked } from './response-head.ts';

export const DEFAULT_MAX_BYTES: number = 32 * 1024 * 1024;
const SNIFF_BYTES = 512;
const QUEUE_BYTES = 256 * 1024;
/** A compressed body is held back, to be unpacked in one call, only while it is this small and this young. */
const MAX_HELD_BYTES = 256 * 1024;
const MAX_HELD_MS = 250;
/** The most that is unpacked in one call, during which nothing else runs. */
const MAX_AT_ONCE_BYTES = 4 * 1024 * 1024;

export const NO_BYTES: Buffer = Buffer.alloc(0);

/** The exchange that a download belongs to. */
export interface Owner {
  pause(): void;
  resume(): void;
  succeed(body: Buffer, bytes: number, unwanted: boolean): void;
  fail(error: unknown): void;
}

/**
 * Takes one body from the wire to memory or a sink, within the hop's limits. Most bodies are only collected. One that is
 * sniffed, slowed, sunk or unpacked bit by bit goes through a queue, which costs more.
 */
export class Download {
  /** Whoever ends the exchange finishes or aborts it. */
  sink: BodySink | undefined;
  readonly #hop: Hop;
  readonly #head: ReplyHead;
  readonly #owner: Owner;
  readonly #codings: Coding[];
  readonly #declaredBytes: number | undefined;
  #maxBytes = Number.POSITIVE_INFINITY;
  #wireBytes = 0;
  /** A plain body of a known length is copied straight to its place. */
  #whole: Buffer | undefined;
  #held: Buffer[] = [];
  #heldTimer: NodeJS.Timeout | undefined;
  #queue: Readable | undefined;
  #isStopped = false;

  /** An empty `head.contentType` is filled in by sniffing. Throws a `Fault`. */
  constructor(hop: Hop, head: ReplyHead, declaredBytes: number | undefined, owner: Owner) {
    this.#hop = hop;
    this.#head = head;
    this.#owner = owner;
    this.#declaredBytes = declaredBytes;
    this.#codings = declaredBytes === 0 ? [] : codingsOf(head.headers['content-encoding']);
  }

  /** Throws a `Fault`, or what the hop's `sink` throws. */
  start(): void {
    const mustSniff = this.#head.contentType === '';
    if (!mustSniff) this.#admit();
    if (mustSniff || this.sink || this.#hop.settings.limitRate) this.#startQueue();
    else if (this.#codings.length > 0) this.#heldTimer = setTimeout(() => this.#startQueue(), MAX_HELD_MS);
    else if (this.#declaredBytes) this.#whole = Buffer.allocUnsafe(this.#declaredBytes);
  }

  /** `chunk` is only lent. Throws a `Fault`, or what the hop's `onProgress` throws. */
  push(chunk: Buffer): void {
    const offset = this.#wireBytes;
    this.#wireBytes += chunk.length;
    this.#checkWire(this.#wireBytes);
    if (this.#queue) {
      if (!this.#queue.push(Buffer.from(chunk))) this.#owner.pause();
      return;
    }
    if (this.#whole) this.#whole.set(chunk, offset);
    else this.#held.push(Buffer.from(chunk));
    if (this.#codings.length === 0) this.#report(this.#wireBytes);
    else if (this.#wireBytes > MAX_HELD_BYTES) this.#startQueue();
  }

  end(): void {
    const body = this.#queue ? undefined : this.#collected();
    if (body) this.#owner.succeed(body, body.length, false);
    else (this.#queue ?? this.#startQueue()).push(null);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#heldTimer);
    this.#queue?.destroy();
  }

  #collected(): Buffer | undefined {
    const wire = this.#whole ?? joined(this.#held);
    if (this.#codings.length === 0) return wire;
    const body = decompressAtOnce(wire, this.#codings, Math.min(this.#maxBytes, MAX_AT_ONCE_BYTES));
    if (body) this.#report(body.length);
    return body;
  }

  /** Once the type is known and wanted: chooses where the body goes, and with that its limit. */
  #admit(): void {
    this.sink = isSuccess(this.#head) ? this.#hop.sink?.(this.#head) : undefined;
    const { maxSize } = this.#hop.settings;
    this.#maxBytes = this.sink
      ? (maxSize ?? Number.POSITIVE_INFINITY)
      : Math.min(maxSize ?? DEFAULT_MAX_BYTES, constants.MAX_LENGTH);
    this.#checkWire(this.#declaredBytes ?? 0);
  }

  #checkWire(bytes: number): void {
    // Compression can make a body a little larger, and one that unpacks to nothing must still end.
    if (bytes > (this.#codings.length > 0 ? this.#maxBytes * 1.1 + 1024 : this.#maxBytes)) throw this.#tooLarge();
  }

  #tooLarge(): Fault {
    return new Fault('TOO_LARGE', `the body is larger than ${this.#maxBytes} bytes. Raise --max-size to get it`);
  }

  #report(bytes: number): void {
    if (isSuccess(this.#head)) this.#hop.onProgress?.(bytes, this.#codings.length ? undefined : this.#declaredBytes);
  }

  #startQueue(): Readable {
    clearTimeout(this.#heldTimer);
    const queue = new Readable({ highWaterMark: QUEUE_BYTES, read: () => this.#owner.resume() });
    this.#queue = queue;
    for (const chunk of this.#held.splice(0)) queue.push(chunk);
    const { limitRate } = this.#hop.settings;
    const wire: AsyncIterable<Buffer> = limitRate ? throttled(queue, limitRate) : queue;
    const isFramed = this.#declaredBytes !== undefined || this.#head.httpVersion === '2.0' || isChunked(this.#head);
    const plain = this.#codings.reduce((source, coding) => decompress(source, coding, isFramed), wire);
    this.#drain(plain).catch((error) => this.#owner.fail(error));
    return queue;
  }

  async #drain(source: AsyncIterable<Buffer>): Promise<void> {
    const head = this.#head;
    const kept: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of head.contentType ? source : withLongStart(source)) {
      if (this.#isStopped) return;
      if (head.contentType === '') {
        head.contentType = sniffType(chunk);
        if (chunk.length > 0 && isUnwanted(this.#hop, head)) return this.#owner.succeed(NO_BYTES, 0, true);
        this.#admit();
      }
      bytes += chunk.length;
      if (bytes > this.#maxBytes) throw this.#tooLarge();
      if (this.sink) await this.sink.write(chunk);
      else kept.push(chunk);
      if (!this.#isStopped) this.#report(bytes);
    }
    this.#owner.succeed(joined(kept), bytes, false);
  }
}

function isSuccess({ status }: ReplyHead): boolean {
  return status >= 200 && status < 300;
}

export function isUnwanted(hop: Hop, head: ReplyHead): boolean {
  return isSuccess(head) && !isWanted(head.contentType, hop.types);
}

function joined(chunks: Buffer[]): Buffer {
  return chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] ?? NO_BYTES);
}

/** `source` with a first chunk that is long enough to sniff, or else is all that there is. */
async function* withLongStart(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let start: Buffer | undefined = NO_BYTES;
  for await (const chunk of source) {
    const bytes: Buffer = start ? Buffer.concat([start, chunk]) : chunk;
    start = start && bytes.length < SNIFF_BYTES ? bytes : undefined;
    if (!start) yield bytes;
  }
  if (start) yield start;
}

async function* throttled(source: AsyncIterable<Buffer>, bytesPerSecond: number): AsyncGenerator<Buffer> {
  const sliceBytes = Math.ceil(bytesPerSecond / 20);
  let dueAtMs = performance.now();
  for await (const chunk of source) {
    for (let at = 0; at < chunk.length; at += sliceBytes) {
      const slice = chunk.subarray(at, at + sliceBytes);
      // Late timers are made up for, but a server's silence earns no burst.
      dueAtMs = Math.max(dueAtMs, performance.now() - 100) + (1000 * slice.length) / bytesPerSecond;
      const waitMs = dueAtMs - performance.now();
      if (waitMs >= 1) await sleep(waitMs, undefined);
      yield slice;
    }
  }
}
