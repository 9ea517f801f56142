import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { CrawlError } from '../errors.ts';
import type { BodySink, ReplyHead } from '../fetch/hop.ts';

/** An entry is a file: the body, this as JSON, and the JSON's length. It comes last because bodies are streamed. */
export interface EntryHead extends ReplyHead {
  format: number;
  bytes: number;
  /** The body was not downloaded. */
  unwanted: boolean;
}

const FORMAT = 1;
const LENGTH_DIGITS = 10;
const CHUNK_BYTES = 256 * 1024;
const SECRET_HEADERS = ['set-cookie', 'authentication-info', 'www-authenticate', 'authorization'];

export function withoutSecrets(headers: ReplyHead['headers']): ReplyHead['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !SECRET_HEADERS.includes(name)));
}

/** What follows the body in an entry. */
export function trailerOf(head: ReplyHead, bytes: number, unwanted: boolean): Buffer {
  const { status, statusText, httpVersion, contentType } = head;
  const headers = withoutSecrets(head.headers);
  const entry: EntryHead = { format: FORMAT, status, statusText, httpVersion, contentType, headers, bytes, unwanted };
  const json = JSON.stringify(entry);
  return Buffer.from(json + String(Buffer.byteLength(json)).padStart(LENGTH_DIGITS));
}

function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(descriptor, buffer, 0, length, position));
}

function readHead(descriptor: number): EntryHead | undefined {
  const end = fstatSync(descriptor).size - LENGTH_DIGITS;
  const length = end > 0 ? Number(readAt(descriptor, end, LENGTH_DIGITS).toString()) : 0;
  if (!(Number.isInteger(length) && length > 0 && length <= end)) return undefined;
  try {
    const head: EntryHead = JSON.parse(readAt(descriptor, end - length, length).toString());
    return head.format !== FORMAT || head.bytes === end - length ? head : undefined;
  } catch {
    return undefined;
  }
}

/** A cached response. It holds its file open, so that another worker may replace the entry meanwhile. */
export class CacheEntry {
  readonly head: EntryHead;
  readonly #descriptor: number;

  /** An entry that is missing or damaged is `undefined`. */
  static open(path: string): CacheEntry | undefined {
    let descriptor: number;
    try {
      descriptor = openSync(path, 'r');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error;
    }
    const head = readHead(descriptor);
    if (head?.format === FORMAT) return new CacheEntry(descriptor, head);
    closeSync(descriptor);
    if (!(Number(head?.format) > FORMAT)) return undefined;
    throw new CrawlError(
      'STATE',
      `The cache entry ${path} has format ${head?.format}, and this antcrawl reads format ${FORMAT}. Upgrade antcrawl.`,
    );
  }

  private constructor(descriptor: number, head: EntryHead) {
    this.#descriptor = descriptor;
    this.head = head;
  }

  body(): Buffer {
    return readAt(this.#descriptor, 0, this.head.bytes);
  }

  async pourInto(sink: BodySink): Promise<void> {
    const { bytes } = this.head;
    try {
      for (let at = 0; at < bytes; at += CHUNK_BYTES) {
        await sink.write(readAt(this.#descriptor, at, Math.min(CHUNK_BYTES, bytes - at)));
      }
    } catch (error) {
      await sink.abort();
      throw error;
    }
    await sink.finish();
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
