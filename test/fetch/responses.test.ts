import { setImmediate as turn } from 'node:timers/promises';
import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { CrawlError } from '../../src/errors.ts';
import { bytes, codeOf, failure, fetcher, flood, get, rawServer } from './support.ts';

const TEXT = '<p>some text</p>';
const OK = 'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n';
const sized = (head: string, body: string | Buffer = TEXT) =>
  bytes(head, `Content-Length: ${body.length}\r\n\r\n`, body);
const chunked = (chunks: string) => bytes(OK, 'Transfer-Encoding: chunked\r\n\r\n', chunks);
const coded = (coding: string, ...body: (string | Buffer)[]) =>
  sized(`${OK}Content-Encoding: ${coding}\r\n`, bytes(...body));
const gzipped = gzipSync(TEXT);
const flushed = gzipSync(TEXT, { finishFlush: constants.Z_SYNC_FLUSH });

const READABLE = {
  'lines that end in LF': bytes(`HTTP/1.1 200 OK\nContent-Length: ${TEXT.length}\n\n${TEXT}`),
  'blank lines before the status': sized(`\r\n\r\n${OK}`),
  'a BOM before the status': sized(`\xef\xbb\xbf${OK}`),
  'a status line in lower case': sized('http/1.1 200 ok\r\n'),
  'no status code': sized('HTTP/1.1\r\n'),
  'a version that does not exist': sized('HTTP/2 200\r\n'),
  'lines that are no headers': sized(`${OK}nonsense\r\n: x\r\nTwo Words: x\r\n\xe9: x\r\n`),
  'a space before the colon': bytes(`${OK}Content-Length : ${TEXT.length}\r\n\r\n${TEXT}extra`),
  'names of Object.prototype': sized(`${OK}__proto__: x\r\nconstructor: y\r\n`),
  'a length given twice': sized(`${OK}Content-Length: ${TEXT.length}\r\n`),
  'a length that is no number': bytes(`${OK}Content-Length: -1\r\n\r\n${TEXT}`),
  'a length that is no number of 64 bits': bytes(`${OK}Content-Length: ${'9'.repeat(23)}\r\n\r\n${TEXT}`),
  'no length': bytes(`HTTP/1.0 200\r\n\r\n${TEXT}`),
  'interim responses': sized(`HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n${OK}`),
  'chunks with extensions and trailers': chunked('3;a=b\r\n<p>\r\n0D \r\nsome text</p>\r\n0\r\nX: y\r\n\r\n'),
  'chunks with LF': chunked(`10\n${TEXT}\n0\n\n`),
  'chunks without the last empty line': chunked(`10\r\n${TEXT}\r\n0\r\n`),
  'chunks and a wrong length': bytes(
    `${OK}Content-Length: 3\r\nTransfer-Encoding: Chunked\r\n\r\n10\r\n${TEXT}\r\n0\r\n\r\n`,
  ),
  gzip: coded('gzip', gzipped),
  'x-gzip in capitals': coded('X-GZIP', gzipped),
  'gzip and then junk': coded('gzip', gzipped, '\n<!-- cached -->'),
  'gzip without its trailer': coded('gzip', gzipped.subarray(0, -8)),
  'gzip that was flushed and never closed': coded('gzip', flushed),
  'gzip with a wrong checksum': coded('gzip', gzipped.subarray(0, -8), '12345678'),
  'gzip in two members': coded('gzip', gzipSync(TEXT.slice(0, 5)), gzipSync(TEXT.slice(5)), 'junk'),
  'gzip with a name and an extra field': coded(
    'gzip',
    '\x1f\x8b\x08\x0c\0\0\0\0\0\0\x02\0abname\0',
    deflateRawSync(TEXT),
  ),
  deflate: coded('deflate', deflateSync(TEXT)),
  'deflate without its wrapper': coded('deflate', deflateRawSync(TEXT)),
  brotli: coded('br', brotliCompressSync(TEXT)),
  'brotli and then junk': coded('br', brotliCompressSync(TEXT), 'junk'),
  'two codings': coded('gzip, br', brotliCompressSync(gzipped)),
  'a charset as the coding': coded('UTF-8', TEXT),
};

const UNREADABLE = {
  'another protocol': [bytes('SSH-2.0-OpenSSH_9.2\r\n'), 'PROTOCOL'],
  'a switch of protocols': [bytes('HTTP/1.1 101 Switching\r\n\r\n'), 'PROTOCOL'],
  'lengths that differ': [sized(`${OK}Content-Length: 3\r\n`), 'PROTOCOL'],
  'half a head': [bytes(OK), 'TRUNCATED'],
  'half a body': [sized(OK).subarray(0, -1), 'TRUNCATED'],
  'no last chunk': [chunked(`10\r\n${TEXT}\r\n`), 'TRUNCATED'],
  'a chunk size that is no number': [chunked('zz\r\n'), 'PROTOCOL'],
  'a chunk longer than its size': [chunked(`3\r\n${TEXT}\r\n0\r\n\r\n`), 'PROTOCOL'],
  'half a gzip stream': [coded('gzip', gzipped.subarray(0, 18)), 'TRUNCATED'],
  'flushed gzip that ends with the connection': [bytes(OK, 'Content-Encoding: gzip\r\n\r\n', flushed), 'TRUNCATED'],
  'half a gzip header': [coded('gzip', gzipped.subarray(0, 6)), 'TRUNCATED'],
  'half a brotli stream': [coded('br', brotliCompressSync(TEXT).subarray(0, -3)), 'TRUNCATED'],
  'gzip that is none': [coded('gzip', TEXT), 'PROTOCOL'],
  'too many codings': [coded('gzip,'.repeat(50), gzipped), 'PROTOCOL'],
};

const answering = (response: Buffer) => rawServer((socket) => socket.end(response));

describe.each(Object.entries(READABLE))('a response with %s', (_name, response) => {
  it('is read', async () => {
    expect((await get((await answering(response)).url)).text).toBe(TEXT);
  });

  it('is read byte by byte', async () => {
    const { url } = await rawServer(async (socket) => {
      for (const byte of response) await turn(socket.write(Buffer.of(byte)));
      socket.end();
    });
    expect((await get(url, { limitRate: '1gb' })).text).toBe(TEXT);
  });
});

it.each(Object.entries(UNREADABLE))('a response with %s is refused', async (_name, [response, code]) => {
  const { url } = await answering(response);
  expect(await failure(get(url))).toMatchObject({ code, url, sent: true, message: expect.stringContaining(url) });
});

it('joins repeated and folded headers, and keeps their bytes', async () => {
  const head = `${OK}A: 1\r\na: 2\r\nB: x\r\n\t y\r\nC: \xc3\xa0\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\n`;
  const { headers } = await get((await answering(sized(head))).url);
  expect(headers).toMatchObject({ a: '1, 2', b: 'x y', c: '\xc3\xa0', 'set-cookie': 'a=1\nb=2' });
});

it.each([
  ['Content-Type: TEXT/Plain ; charset=utf-8\r\n', 'text/plain'],
  ['Content-Type: text/plain\r\nContent-Type: text/xml; a="b,c/d"\r\n', 'text/xml'],
  ['Content-Type: unknown/unknown\r\n', 'text/html'],
  ['Content-Type: charset=utf-8\r\n', 'text/html'],
  ['', 'text/html'],
])('takes %j as %s', async (header, type) => {
  expect((await get((await answering(sized(`HTTP/1.1 200 OK\r\n${header}`))).url)).contentType).toBe(type);
});

it.each([
  ['HEAD', 200],
  ['GET', 204],
  ['GET', 304],
])('waits for no body after a %s with status %i', async (method, status) => {
  const { url } = await rawServer((socket) =>
    socket.write(`HTTP/1.1 ${status} X\r\nContent-Encoding: gzip\r\nContent-Length: 99999999999\r\n\r\n`),
  );
  expect(await get(url, { method })).toMatchObject({ status, bytes: 0 });
});

it.each([
  ['header', OK, 'a'.repeat(9999)],
  ['run of blank lines', '', '\r\n'.repeat(9999)],
  ['run of interim responses', '', 'HTTP/1.1 102 Processing\r\n\r\n'.repeat(999)],
  ['chunk size', chunked(''), '0'.repeat(9999)],
  ['trailer', chunked('0\r\n'), 'a: b\r\n'.repeat(999)],
])('refuses an endless %s', async (_name, start, filler) => {
  const { url } = await rawServer((socket) => socket.write(start, () => flood(socket, filler)));
  expect(await codeOf(get(url))).toBe('PROTOCOL');
});

it('takes a reset for a cut, where only the close would end the body', async () => {
  let reset: () => void;
  const { url } = await rawServer((socket) => {
    socket.write(`${OK}\r\n${TEXT}`);
    reset = () => socket.resetAndDestroy();
  });
  expect(await codeOf(get(url, { onProgress: () => reset() }))).toBe('TRUNCATED');
});

it('unpacks a large body that has junk after it', async () => {
  const text = Array.from({ length: 600_000 }, (_, index) => (index * 7919).toString(36)).join(' ');
  const page = await get((await answering(coded('gzip', gzipSync(text, { level: 1 }), 'junk'.repeat(99_999)))).url);
  expect(page.text === text).toBe(true);
});

describe('a damaged response', () => {
  async function trial(responses: Buffer[], check: (text: string) => void) {
    const server = await rawServer((socket, head) => socket.end(responses[Number(/\d+/.exec(head))]));
    const { fetch } = fetcher();
    for (const index of responses.keys()) {
      const result = await fetch(server.url + index).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(CrawlError);
      else check(result.text);
    }
    await vi.waitFor(() => expect(server.open.size).toBe(0), 10_000);
  }

  it('is the whole page or an error, wherever it is cut, and leaves no socket', async () => {
    const framed = Object.entries(READABLE).filter(([name]) => !/no length|no number/.test(name));
    const cuts = framed.flatMap(([, response]) => Array.from(response, (_, length) => response.subarray(0, length)));
    await trial(cuts, (text) => expect(text).toBe(TEXT));
  });

  it('is a page or an error, whichever bytes are changed, and leaves no socket', async () => {
    const changes = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 10, 13, 32, 48, 58))), {
      minLength: 1,
      maxLength: 4,
    });
    const samples = fc.sample(fc.tuple(fc.constantFrom(...Object.values(READABLE)), changes), {
      seed: 3,
      numRuns: 2000,
    });
    const damaged = samples.map(([response, edits]) => {
      const copy = Buffer.from(response);
      for (const [at, byte] of edits) copy[at % copy.length] = byte;
      return copy;
    });
    await trial(damaged, (text) => expect(text).toBeTypeOf('string'));
  });
});
