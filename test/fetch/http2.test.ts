import { constants, createServer } from 'node:http2';
import { createServer as createHttp1Server } from 'node:https';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { certificate } from '../support/certificate.ts';
import { listen, upTo } from '../support/site.ts';
import { codeOf, failure, fetcher, flood, get, secureServer } from './support.ts';

const TEXT = { ':status': 200, 'content-type': 'text/plain' };

/** Leaves HTTP/2 streams to `answer`, and answers HTTP/1.1 with its version. */
async function streamServer(answer, options = {}) {
  const site = await secureServer((request, response) => request.stream || response.end(request.httpVersion), options);
  const sockets = [];
  let n = 0;
  site.server.prependListener('connection', (socket) => sockets.push(socket));
  site.server.on('stream', (stream, headers) =>
    answer(
      stream.on('error', () => {}),
      headers,
      ++n,
    ),
  );
  return { ...site, sockets, fetch: fetcher({ cacert: site.cacert, hostConcurrency: 100 }).fetch };
}

const reply = (stream, body = 'done') => {
  if (stream.destroyed || stream.closed) return;
  stream.respond(TEXT);
  stream.end(body);
};

it('sends many requests at once over one connection', async () => {
  const waiting = [];
  const site = await streamServer((stream, headers) => {
    if (waiting.push(() => reply(stream, headers[':path'])) === 50) for (const answer of waiting) answer();
  });
  const pages = await Promise.all(upTo(50).map((index) => site.fetch(site.url + index)));
  expect(pages.map((page) => [page.text, page.httpVersion])).toEqual(upTo(50).map((index) => [`/${index}`, '2.0']));
  expect(site.seen.connections).toBe(1);
});

it('carries bodies, cookies, compression and large heads', async () => {
  const { url, cacert } = await secureServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const cookies = upTo(150).map((index) => `c${index}=${'v'.repeat(20)}`);
    if (!request.headers.cookie) return response.writeHead(307, { location: '/', 'set-cookie': cookies }).end();
    response
      .writeHead(200, { 'content-encoding': 'gzip' })
      .end(gzipSync(`${body.length} ${request.headers.cookie.split('; ').length}`));
  });
  const options = {
    cacert,
    body: Buffer.alloc(300_000),
    headers: { connection: 'keep-alive', te: 'gzip' },
    continueTimeout: '1h',
  };
  for (const expectContinue of [false, true])
    expect((await get(url, { ...options, expectContinue })).text).toBe('300000 150');
  expect((await get(url, { cacert, body: '' })).text).toBe('0 150');
});

it('loses no request to GOAWAY, not even a POST, and repeats none', async () => {
  const served: string[] = [];
  const site = await streamServer((stream, headers) => {
    if (stream.id > 19) return;
    if (stream.id === 19) stream.session.goaway(0, 19);
    served.push(headers[':path']);
    reply(stream.resume());
  });
  await Promise.all(upTo(200).map((index) => site.fetch(site.url + index, { body: 'a' })));
  expect(served.sort()).toEqual(
    upTo(200)
      .map((index) => `/${index}`)
      .sort(),
  );
});

it("keeps to the server's limit of streams", async () => {
  const site = await streamServer((stream) => setTimeout(reply, 5, stream), { settings: { maxConcurrentStreams: 1 } });
  const pages = await Promise.all(upTo(60).map(() => site.fetch(site.url)));
  expect(pages.filter((page) => page.text === 'done')).toHaveLength(60);
});

it('resends a refused stream, but not for ever', async () => {
  const site = await streamServer((stream, _headers, n) =>
    n === 3 ? reply(stream) : stream.close(constants.NGHTTP2_REFUSED_STREAM),
  );
  expect((await site.fetch(site.url, { body: 'a' })).attempts).toBe(1);
  expect(await failure(site.fetch(site.url))).toMatchObject({ code: 'CONNECTION', sent: false });
});

it('resends a GET whose used connection breaks, and not a POST', async () => {
  const site = await streamServer((stream, _headers, n) =>
    n % 2 ? reply(stream) : site.sockets.at(-1).resetAndDestroy(),
  );
  for (const _ of upTo(2)) expect((await site.fetch(site.url)).text).toBe('done');
  expect(await failure(site.fetch(site.url, { body: 'a' }))).toMatchObject({ code: 'CONNECTION', sent: true });
});

it('gives up a connection that has gone silent', async () => {
  const site = await streamServer((stream) => site.seen.connections > 1 && reply(stream));
  expect((await site.fetch(site.url, { idleTimeout: 300, retries: 5 })).text).toBe('done');
});

it.each([
  ['an error', (stream) => stream.destroy(new Error('cut'))],
  ['a reset without an error', (stream) => stream.destroy()],
  ['the end of its session', (stream) => stream.session.destroy()],
  ['a reset of its socket', (_stream, socket) => socket.resetAndDestroy()],
  ['the close of its socket', (_stream, socket) => socket.destroy()],
])('never delivers a body that is cut by %s', async (_name, cut) => {
  for (const declared of [{}, { 'content-length': 99 }]) {
    let current: unknown;
    const site = await streamServer((stream) => {
      current = stream;
      stream.respond({ ...TEXT, ...declared });
      stream.write('half');
    });
    expect(await codeOf(site.fetch(site.url, { onProgress: () => cut(current, site.sockets[0]) }))).toBe('TRUNCATED');
  }
});

it('stops one stream and keeps the connection', async () => {
  const site = await streamServer((stream, headers) => {
    if (headers[':path'] === '/') return reply(stream, 'a'.repeat(9 << 20));
    stream.respond(TEXT);
    flood(stream, Buffer.alloc(60_000));
  });
  for (const _ of upTo(8)) expect(await codeOf(site.fetch(`${site.url}endless`, { maxSize: '1mb' }))).toBe('TOO_LARGE');
  expect([(await site.fetch(site.url, { limitRate: '1gb' })).bytes, site.seen.connections]).toEqual([9 << 20, 1]);
});

it.each(['HTTP_1_1_REQUIRED', 'PROTOCOL_ERROR'])(
  'falls back to HTTP/1.1 after %s, unless told to use 2',
  async (name) => {
    const site = await streamServer((stream) => stream.close(constants[`NGHTTP2_${name}`]));
    expect((await site.fetch(site.url)).text).toBe('1.1');
    expect(await codeOf(site.fetch(site.url, { http: '2' }))).toBe('PROTOCOL');
  },
);

it('is spoken without TLS on demand, and demanded with it', async () => {
  const port = await listen(createServer((_request, response) => response.end('done')));
  expect((await get(`http://127.0.0.1:${port}/`, { http: '2' })).httpVersion).toBe('2.0');
  const { key, cert } = certificate();
  const old = await listen(createHttp1Server({ key, cert }));
  expect(await codeOf(get(`https://127.0.0.1:${old}/`, { http: '2', cacert: cert }))).toBe('PROTOCOL');
});
