import { createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { listen, redirect, serve } from '../support/site.ts';
import { bytes, codeOf, failure, fetcher, flood, get, rawServer } from './support.ts';

const OK = 'HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n';
const GZIP = `${OK}Content-Encoding: gzip\r\n\r\n`;

describe('maxSize', () => {
  it.each([
    ['declared', (socket) => socket.write(`${OK}Content-Length: 1001\r\n\r\n`)],
    ['streamed', (socket) => socket.write(`${OK}\r\n`, () => flood(socket, 'a'.repeat(99)))],
    ['compressed', (socket) => socket.end(bytes(GZIP, gzipSync(Buffer.alloc(1001))))],
    ['compressed and stalled', (socket) => socket.write(bytes(GZIP, gzipSync(Buffer.alloc(500_000)).subarray(0, -20)))],
    ['compressed to nothing', (socket) => socket.write(GZIP, () => flood(socket, gzipSync('')))],
    ['untyped', (socket) => socket.write('HTTP/1.1 200 OK\r\n\r\n', () => flood(socket, 'a'.repeat(99)))],
  ])('stops a body that is %s, and its connection', async (_name, answer) => {
    const server = await rawServer(answer);
    expect(await failure(fetcher({ maxSize: 1000, retries: 2 }).fetch(server.url))).toMatchObject({
      code: 'TOO_LARGE',
      status: 200,
    });
    await vi.waitFor(() => expect([server.open.size, server.heads.length]).toEqual([0, 1]), 10_000);
  });

  it('admits a body of just that size', async () => {
    const body = Buffer.alloc(1000);
    const site = await serve({
      '/': { body },
      '/gzip': { body: gzipSync(body), headers: { 'content-encoding': 'gzip' } },
    });
    for (const path of ['', 'gzip']) expect((await get(site.url + path, { maxSize: 1000 })).bytes).toBe(1000);
  });

  it('is 32mb unless given, and does not hide a status', async () => {
    const { url } = await rawServer((socket, head) =>
      socket.write(`HTTP/1.1 ${head.slice(5, 8)} X\r\nContent-Type: a/b\r\nContent-Length: 33554433\r\n\r\n`),
    );
    expect([await codeOf(get(`${url}200`)), await codeOf(get(`${url}404`))]).toEqual(['TOO_LARGE', 'HTTP_STATUS']);
  });
});

describe('types', () => {
  it('refuses other types without waiting for their bodies', async () => {
    const { url } = await rawServer((socket, head) =>
      socket.write(head.startsWith('GET /typed') ? `${OK}\r\n` : `HTTP/1.1 200 OK\r\n\r\n%PDF-${' '.repeat(600)}`),
    );
    for (const path of ['typed', 'sniffed'])
      expect(await codeOf(get(url + path, { types: 'text/html' }))).toBe('WRONG_TYPE');
  });

  it.each(['*/*', 'application/*', 'application/*+json', 'a/b, application/ld+json'])('matches %s', async (types) => {
    const site = await serve({ '/': { headers: { 'content-type': 'application/ld+json' }, body: '1' } });
    expect((await get(site.url, { types })).text).toBe('1');
  });
});

describe('deadlines', () => {
  const drip = () =>
    rawServer((socket) => {
      socket.write(`${OK}\r\n`);
      const timer = setInterval(() => socket.write('.'), 5);
      socket.on('close', () => clearInterval(timer));
    });

  it('each has its own code', async () => {
    const mute = `127.0.0.1:${await listen(createServer())}`;
    expect(await failure(get(`https://${mute}`, { connectTimeout: 50 }))).toMatchObject({
      code: 'CONNECT_TIMEOUT',
      sent: false,
    });
    expect(await failure(get(`http://${mute}`, { idleTimeout: 50 }))).toMatchObject({
      code: 'IDLE_TIMEOUT',
      sent: true,
    });
    expect(await codeOf(get((await drip()).url, { timeout: 100 }))).toBe('TIMEOUT');
  });

  it('timeout covers the redirects of an attempt together', async () => {
    const site = await serve({ '/': { ...redirect('/'), delayMs: 60 } });
    expect(await codeOf(get(site.url, { timeout: 200 }))).toBe('TIMEOUT');
  });

  it('maxTime covers the waits between attempts', async () => {
    const site = await serve({ '/': { status: 500 } });
    expect((await failure(get(site.url, { retries: 1, retryDelay: '59s', maxTime: 100 }))).message).toContain(
      '--max-time',
    );
  });

  it('a busy process does not blame the server', async () => {
    const { url } = await rawServer((socket) => {
      socket.end(`${OK}Content-Length: 4\r\n\r\ndone`);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
    });
    expect((await get(url, { idleTimeout: 300 })).text).toBe('done');
  });

  it('a signal stops a download with its reason, and closes the connection', async () => {
    const server = await drip();
    const controller = new AbortController();
    const options = { signal: controller.signal, retries: 2, onProgress: () => controller.abort('enough') };
    await expect(fetcher().fetch(server.url, options)).rejects.toBe('enough');
    await expect(get(server.url, options)).rejects.toBe('enough');
    await vi.waitFor(() => expect([server.open.size, server.seen.connections]).toEqual([0, 1]), 10_000);
  });
});

it('limitRate slows a download, which is not taken for silence', async () => {
  const site = await serve({ '/': { body: Buffer.alloc(2 << 20) } });
  const page = await get(site.url, { limitRate: '2mb', idleTimeout: 500 });
  expect(page.bytes).toBe(2 << 20);
  expect(page.timings.totalMs).toBeGreaterThan(950);
});
