import { createHash, randomUUID } from 'node:crypto';
import type { CrawlHop } from '../engine/crawl-hop.ts';
import type { Reply } from '../fetch/hop.ts';
import { toRequest } from '../fetch/http/request.ts';
import { withoutSecrets } from './cache-entry.ts';

type Fields = Record<string, string | undefined>;

/** A body in memory or in a file, which can be read more than once. */
export type Payload = () => Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export const RECORD_END: Buffer = Buffer.from('\r\n\r\n');
const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
/** The body is stored decompressed and in one piece, so these no longer describe it. */
const FRAMING = ['content-encoding', 'transfer-encoding', 'content-length'];

/** SHA-1 in base 32, which is what the tools that index and deduplicate WARCs compare. */
async function digestOf(head: Uint8Array, payload: Payload): Promise<string> {
  const sha1 = createHash('sha1').update(head);
  for await (const chunk of payload()) sha1.update(chunk);
  const digits = BigInt(`0x${sha1.digest('hex')}`)
    .toString(32)
    .padStart(32, '0');
  return `sha1:${digits.replace(/./g, (digit) => BASE32.charAt(Number.parseInt(digit, 32)))}`;
}

/** Each character is one byte. */
function headOf(firstLine: string, fields: Fields): Buffer {
  const lines = Object.entries(fields).flatMap(([name, value]) =>
    value ? `${name}: ${value.replace(/[\r\n]/g, ' ')}` : [],
  );
  return Buffer.from([firstLine, ...lines, '', ''].join('\r\n'), 'latin1');
}

/** A record up to its payload. */
async function recordHead(
  fields: Fields,
  block: Buffer,
  payload: Payload = () => [],
  payloadBytes = 0,
): Promise<Buffer> {
  const head = headOf('WARC/1.1', {
    'WARC-Record-ID': newRecordId(),
    'WARC-Date': new Date().toISOString(),
    ...fields,
    'WARC-Block-Digest': await digestOf(block, payload),
    'Content-Length': String(block.length + payloadBytes),
  });
  return Buffer.concat([head, block]);
}

export function newRecordId(): string {
  return `<urn:uuid:${randomUUID()}>`;
}

export function infoHead(fields: Record<string, string>): Promise<Buffer> {
  const block = Buffer.from(
    Object.entries(fields)
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join(''),
  );
  return recordHead({ 'WARC-Type': 'warcinfo', 'Content-Type': 'application/warc-fields' }, block);
}

/** The request as a stranger would have sent it: no header or cookie of the user's, and no body, which may be a login. */
export function requestHead(hop: CrawlHop, responseId: string): Promise<Buffer> {
  const cookies = { header: () => undefined, accept: () => {} };
  const { method, path, headers } = toRequest(
    { ...hop, trusted: false, headers: undefined, cookies },
    new URL(hop.url),
  );
  const fields = {
    'WARC-Type': 'request',
    'WARC-Target-URI': hop.url,
    'WARC-Concurrent-To': responseId,
    'WARC-Truncated': hop.body?.length ? 'unspecified' : undefined,
    'Content-Type': 'application/http;msgtype=request',
  };
  return recordHead(fields, headOf(`${method} ${path} HTTP/1.1`, headers));
}

export async function responseHead(url: string, id: string, reply: Reply, payload: Payload): Promise<Buffer> {
  const { status, statusText, httpVersion, bytes } = reply;
  const headers = Object.entries(withoutSecrets(reply.headers)).map(([name, value]) => [
    FRAMING.includes(name) ? `x-archive-orig-${name}` : name,
    value,
  ]);
  // Readers know no HTTP/2, which has no text form.
  const statusLine = `HTTP/${httpVersion === '1.0' ? '1.0' : '1.1'} ${status} ${statusText}`;
  const block = headOf(statusLine, { ...Object.fromEntries(headers), 'content-length': String(bytes) });
  const fields = {
    'WARC-Record-ID': id,
    'WARC-Type': 'response',
    'WARC-Target-URI': url,
    'WARC-Payload-Digest': await digestOf(Buffer.alloc(0), payload),
    'Content-Type': 'application/http;msgtype=response',
  };
  return recordHead(fields, block, payload, bytes);
}
