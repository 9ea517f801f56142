import type { Transform } from 'node:stream';
import type * as Zlib from 'node:zlib';
import { lazy } from '../../load.ts';
import { Fault, reasonOf } from '../fault.ts';

/** Node has zstd from 22.15 on. */
const zlib = lazy<typeof Zlib & { createZstdDecompress(): Engine }>('node:zlib');
const HAS_ZSTD = 'zstd' in process.versions;

type Engine = Transform & Zlib.Zlib;
export type Coding = 'gzip' | 'deflate' | 'br' | 'zstd';

export const ACCEPT_ENCODING: string = `gzip, deflate, br${HAS_ZSTD ? ', zstd' : ''}`;

const MAX_CODINGS = 4;
const CHUNK_BYTES = 64 * 1024;
const MAX_GZIP_HEADER_BYTES = 128 * 1024;
const GZIP_TRAILER_BYTES = 8;
/** The empty blocks with which deflate pauses and ends (RFC 1951). */
const FLUSH_MARK = Buffer.of(0, 0, 0xff, 0xff);
const LAST_BLOCK = Buffer.of(3, 0);

/** The codings to undo, outermost first. As in a browser, a name such as `none` or `utf-8` means that there are none. */
export function codingsOf(header: string | undefined): Coding[] {
  if (!header) return [];
  const names = header
    .toLowerCase()
    .replaceAll('x-gzip', 'gzip')
    .split(/[\s,]+/);
  const codings = names.filter((name) => name !== '' && name !== 'identity').reverse();
  if (!codings.every((name): name is Coding => /^(gzip|deflate|br|zstd)$/.test(name))) return [];
  if (codings.length > MAX_CODINGS) throw new Fault('PROTOCOL', `the body is compressed ${codings.length} times over`);
  if (codings.includes('zstd') && !HAS_ZSTD) {
    throw new Fault('PROTOCOL', 'the body is compressed with zstd, which takes Node 22.15 or newer');
  }
  return codings;
}

/** The quick way, for a whole body that is well-formed and within `maxBytes`. Any other is left to {@link decompress}. */
export function decompressAtOnce(body: Buffer, codings: Coding[], maxBytes: number): Buffer | undefined {
  if (codings.length > 1) return undefined;
  try {
    if (codings[0] === 'br') return zlib().brotliDecompressSync(body, { maxOutputLength: maxBytes });
    if (codings[0] !== 'gzip') return undefined;
    // gzip ends with its size. One spare byte shows zlib that the output is complete, which saves a second buffer.
    const chunkSize = Math.max(64, Math.min(body.readUInt32LE(body.length - 4), maxBytes) + 1);
    return zlib().gunzipSync(body, { maxOutputLength: maxBytes, chunkSize });
  } catch {
    return undefined;
  }
}

/**
 * Undoes a coding as Chromium does: deflate needs no wrapper, and checksums and whatever follows the data are ignored.
 * Data that stops short is a `Fault`, though, unless the response marks its own end (`isFramed`) and the server only
 * flushed its compressor in place of closing it.
 */
export async function* decompress(
  source: AsyncIterable<Buffer>,
  coding: Coding,
  isFramed: boolean,
): AsyncGenerator<Buffer> {
  const input = new Input(isFramed && (coding === 'gzip' || coding === 'deflate') ? closedAfterFlush(source) : source);
  const start = await input.peek(2);
  if (start.length === 0) return;
  const inflate = () => run(zlib().createInflateRaw({ chunkSize: CHUNK_BYTES }), input, coding);
  if (coding === 'br') yield* run(zlib().createBrotliDecompress({ chunkSize: CHUNK_BYTES }), input, coding);
  else if (coding === 'zstd') yield* run(zlib().createZstdDecompress(), input, coding);
  else if (coding === 'deflate') {
    if (start.length === 2 && (start.readUInt8(0) & 0x0f) === 8 && start.readUInt16BE(0) % 31 === 0)
      await input.take(2);
    yield* inflate();
  } else {
    if (!(await startsGzip(input))) throw new Fault('PROTOCOL', 'the body is not gzip, although its header says so');
    do {
      await skipGzipHeader(input);
      yield* inflate();
      await input.take(GZIP_TRAILER_BYTES);
    } while (await startsGzip(input));
  }
  while (await input.next());
}

async function* closedAfterFlush(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let tail = Buffer.alloc(0);
  for await (const chunk of source) {
    tail = Buffer.concat([tail, chunk.subarray(-FLUSH_MARK.length)]).subarray(-FLUSH_MARK.length);
    yield chunk;
  }
  if (tail.equals(FLUSH_MARK)) yield LAST_BLOCK;
}

async function startsGzip(input: Input): Promise<boolean> {
  return (await input.peek(3)).toString('hex') === '1f8b08';
}

/** RFC 1952, section 2.3. */
async function skipGzipHeader(input: Input): Promise<void> {
  const flags = (await input.take(10))[3] ?? 0;
  if (flags & 4) {
    const [low = 0, high = 0] = await input.take(2);
    await input.take(low + 256 * high);
  }
  for (const textFlag of [8, 16]) {
    for (let bytes = 0; flags & textFlag && (await input.take(1))[0]; bytes++) {
      if (bytes > MAX_GZIP_HEADER_BYTES) throw new Fault('PROTOCOL', "the body's gzip header has no end");
    }
  }
  if (flags & 2) await input.take(2);
}

/** Feeds `engine` until its data ends, and leaves the rest in `input`. */
async function* run(engine: Engine, input: Input, coding: Coding): AsyncGenerator<Buffer> {
  let wake: (() => void) | undefined;
  // An engine that has met the end of its data may never call back.
  engine.on('close', () => wake?.());
  const feed = async () => {
    let fedBytes = 0;
    for (let chunk = await input.next(); chunk && !engine.destroyed; chunk = await input.next()) {
      fedBytes += chunk.length;
      await new Promise<void>((resolve) => {
        wake = resolve;
        engine.write(chunk, () => resolve());
      });
      if (fedBytes === engine.bytesWritten) continue;
      input.putBack(chunk.subarray(engine.bytesWritten - fedBytes));
      break;
    }
    engine.end();
  };
  const feeding = feed().catch((error) => engine.destroy(error));
  try {
    yield* engine;
  } catch (cause) {
    if (cause instanceof Fault) throw cause;
    throw (cause as NodeJS.ErrnoException).code === 'Z_BUF_ERROR'
      ? new Fault('TRUNCATED', `the body's ${coding} data stops short`, { cause })
      : new Fault('PROTOCOL', `the body's ${coding} data is broken (${reasonOf(cause)})`, { cause });
  }
  await feeding;
}

/** A stream of bytes that can be looked ahead in. */
class Input {
  readonly #source: AsyncIterator<Buffer>;
  readonly #ahead: Buffer[] = [];

  constructor(source: AsyncIterable<Buffer>) {
    this.#source = source[Symbol.asyncIterator]();
  }

  async next(): Promise<Buffer | undefined> {
    return this.#ahead.pop() ?? (await this.#source.next()).value;
  }

  putBack(bytes: Buffer): void {
    if (bytes.length > 0) this.#ahead.push(bytes);
  }

  /** Fewer bytes only at the end. */
  async take(count: number): Promise<Buffer> {
    const parts: Buffer[] = [];
    for (let missing = count; missing > 0; ) {
      const chunk = await this.next();
      if (!chunk) break;
      parts.push(chunk.subarray(0, missing));
      this.putBack(chunk.subarray(missing));
      missing -= chunk.length;
    }
    return Buffer.concat(parts);
  }

  async peek(count: number): Promise<Buffer> {
    const bytes = await this.take(count);
    this.putBack(bytes);
    return bytes;
  }
}
