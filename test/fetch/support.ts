import { createSecureServer } from 'node:http2';
import { createServer, type Socket } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { CrawlError } from '../../src/errors.ts';
import { fetchPage } from '../../src/fetch/fetch-page.ts';
import { createFetcher } from '../../src/fetch/fetcher.ts';
import { certificate } from '../support/certificate.ts';
import { listen } from '../support/site.ts';

const PLAIN = { proxy: 'none', retries: 0, retryEmpty: 0, retryDelay: 1 };

/** `fetchPage` without retries or the environment's proxy. */
export const get = (url, options = {}) => fetchPage(url, { ...PLAIN, ...options });

export function fetcher(options = {}) {
  const created = createFetcher({ ...PLAIN, ...options });
  onTestFinished(() => created.close());
  return created;
}

export async function failure(fetching: Promise<unknown>): Promise<CrawlError> {
  const error = await fetching.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CrawlError);
  return error;
}

export const codeOf = async (fetching: Promise<unknown>) => (await failure(fetching)).code;

export const bytes = (...parts: (string | Uint8Array)[]) =>
  Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)));

/** A server that leaves the answer to each request's head to `answer`, byte for byte. `n` counts on the connection. */
export async function rawServer(answer: (socket: Socket, head: string, n: number) => unknown) {
  const heads: string[] = [];
  const open = new Set<Socket>();
  const seen = { connections: 0 };
  const server = createServer({ noDelay: true }, (socket) => {
    let n = 0;
    seen.connections++;
    open.add(socket.on('close', () => open.delete(socket)));
    socket.on('data', (chunk) => {
      const head = chunk.toString('latin1');
      if (!/^[A-Z]+ \S+ HTTP/.test(head)) return;
      heads.push(head);
      answer(socket, head, ++n);
    });
  });
  const port = await listen(server);
  return { url: `http://127.0.0.1:${port}/`, port, heads, open, seen };
}

/** Sends `chunk` again and again, as fast as it is taken. */
export function flood(stream, chunk: string | Buffer) {
  const pour = () => stream.destroyed || stream.write(chunk, (error) => error || setImmediate(pour));
  pour();
}

/** A server with TLS, HTTP/2 and HTTP/1.1. */
export async function secureServer(handler, options = {}) {
  const { key, cert, certFile } = certificate();
  const server = createSecureServer({ key, cert, allowHTTP1: true, ...options }, handler);
  const seen = { connections: 0, resumed: 0 };
  server.on('secureConnection', (socket) => {
    seen.connections++;
    if (socket.isSessionReused()) seen.resumed++;
  });
  const port = await listen(server);
  return { server, port, seen, certFile, cacert: cert, url: `https://127.0.0.1:${port}/` };
}

/** A port of loopback on which each connection is reset. */
export async function deadPort() {
  const seen = { connections: 0 };
  const port = await listen(createServer((socket) => ++seen.connections && socket.resetAndDestroy()));
  return { port, seen, url: `http://127.0.0.1:${port}/` };
}
