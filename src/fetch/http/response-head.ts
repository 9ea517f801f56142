import type { ResponseHeaders } from '../../page/response.ts';
import { Fault } from '../fault.ts';
import type { ReplyHead } from '../hop.ts';

/** A head as it came, before any sniffing. */
export type WireHead = Omit<ReplyHead, 'contentType'>;

/** Chromium's limit. */
export const MAX_HEAD_BYTES = 256 * 1024;

const LF = 10;
const CR = 13;
/** Chromium looks past four stray bytes, such as the tail of the response before. */
const HTTP_START = /^\s*.{0,4}?http/is;
const STATUS_LINE = /http(?:\s*\/\s*(\d)(?:\.(\d))?)?\S*[ \t]*(\d*)[ \t]*(.*)/i;
const LENGTH = /^0*\d{1,18}$/;
const HEADER_NAME = /^[!#$%&'*+.^_`|~\w-]+$/;

/** Reads HTTP/1.x heads from a stream of bytes, as leniently as Chromium does. */
export class HeadReader {
  /** Where the last head that `read` returned ended in its chunk. */
  endedAt = 0;
  #text = '';
  #isLineEmpty = false;

  /** The head, once `chunk` completes it. Throws a `Fault`. */
  read(chunk: Buffer, from: number): WireHead | undefined {
    const end = this.#findEnd(chunk, from);
    const wasChecked = this.#text.length >= 64;
    const text = this.#text + chunk.toString('latin1', from, end < 0 ? chunk.length : end);
    if (text.length > MAX_HEAD_BYTES) throw new Fault('PROTOCOL', 'the response has more than 256kb of headers');
    const isBlank = !wasChecked && text.length < 64 && text.trim() === '';
    if (!wasChecked && !isBlank && (end >= 0 || text.length >= 16) && !HTTP_START.test(text)) throw notHttp(text);
    if (end < 0 || isBlank) {
      this.#text = text;
      return end < 0 ? undefined : this.read(chunk, end);
    }
    this.#text = '';
    this.endedAt = end;
    return parseHead(text);
  }

  /** What it means that the stream ended here. */
  cutShort(): Fault {
    return HTTP_START.test(this.#text) || 'HTTP'.startsWith(this.#text.trim())
      ? new Fault('TRUNCATED', 'the connection closed in the middle of the headers')
      : notHttp(this.#text);
  }

  #findEnd(chunk: Buffer, from: number): number {
    let isLineEmpty = this.#isLineEmpty;
    for (let at = from; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === LF && isLineEmpty) {
        this.#isLineEmpty = false;
        return at + 1;
      }
      if (byte !== CR) isLineEmpty = byte === LF;
    }
    this.#isLineEmpty = isLineEmpty;
    return -1;
  }
}

function notHttp(text: string): Fault {
  return new Fault('PROTOCOL', `the answer is not HTTP: it begins with ${JSON.stringify(text.slice(0, 20))}`);
}

function parseHead(text: string): WireHead {
  const lines = text.slice(text.search(/http/i)).split(/[\r\n]+/);
  const [, major = '1', minor = '0', status, statusText = ''] = STATUS_LINE.exec(lines[0] as string) ?? [];
  const headers: ResponseHeaders = {};
  for (let index = 1; index < lines.length; index++) {
    let line = lines[index] as string;
    while (isSpace(lines[index + 1]?.charCodeAt(0))) line += ` ${trimSpace(lines[++index] as string, 0)}`;
    const colon = line.indexOf(':');
    const name = line.slice(0, Math.max(colon, 0)).trimEnd();
    if (HEADER_NAME.test(name)) addHeader(headers, name.toLowerCase(), trimSpace(line, colon + 1));
  }
  return {
    status: status ? Number(status.slice(0, 9)) : 200,
    statusText: statusText.trimEnd(),
    httpVersion: `${major}.${minor}` >= '1.1' ? '1.1' : '1.0',
    headers,
  };
}

function isSpace(code: number | undefined): boolean {
  return code === 32 || code === 9;
}

/** `trim` would also take the byte 0xa0, in which many UTF-8 characters end. */
function trimSpace(line: string, from: number): string {
  let start = from;
  let end = line.length;
  while (isSpace(line.charCodeAt(start))) start++;
  while (end > start && isSpace(line.charCodeAt(end - 1))) end--;
  return line.slice(start, end);
}

export function addHeader(headers: ResponseHeaders, name: string, value: string): void {
  const earlier = headers[name];
  if (typeof earlier !== 'string') headers[name] = value;
  // Two locations joined would be a third URL.
  else if (name !== 'location') headers[name] = earlier + (name === 'set-cookie' ? '\n' : ', ') + value;
}

/** The body's length, unless it is missing or no number. Throws a `Fault` where two lengths differ. */
export function declaredLength(headers: ResponseHeaders): number | undefined {
  const value = headers['content-length'];
  if (value === undefined) return undefined;
  if (LENGTH.test(value)) return Number(value);
  const [first = '', ...others] = value.split(',').map((part) => part.trim());
  if (others.some((other) => other !== first)) {
    throw new Fault('PROTOCOL', 'the response has Content-Length headers that differ');
  }
  return LENGTH.test(first) ? Number(first) : undefined;
}

export function hasBody(method: string, status: number): boolean {
  return method !== 'HEAD' && status !== 204 && status !== 205 && status !== 304;
}

export function isChunked({ httpVersion, headers }: WireHead): boolean {
  return httpVersion === '1.1' && /\bchunked\b/i.test(headers['transfer-encoding'] ?? '');
}
