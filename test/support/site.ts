import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo, Server, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

export interface Hit {
  path: string;
  /** How often this path has been asked for, this time included. */
  n: number;
  method: string;
  headers: IncomingHttpHeaders;
  body: string;
  atMs: number;
}

/** A string is a page of HTML. With `undefined` the handler has answered by itself, or never will. */
export type Answer =
  | string
  | { status?: number; headers?: Record<string, string | string[]>; body?: string | Buffer; delayMs?: number }
  | undefined;
export type Handler = Answer | ((hit: Hit, response: ServerResponse) => unknown);

/** Starts `server` on loopback until the test ends, and returns its port. */
export async function listen(server: Server, host = '127.0.0.1') {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

/** Serves `handlers` by path and query. `*` takes any other path but /robots.txt; the rest is 404. */
export async function serve(handlers: Record<string, Handler>, host = '127.0.0.1') {
  const hits: Hit[] = [];
  const counts = new Map<string, number>();
  const events = new EventEmitter();
  const load = { active: 0, peak: 0, connections: 0 };
  const server = createServer(async (request, response) => {
    const { url: path = '', method = '', headers } = request;
    counts.set(path, (counts.get(path) ?? 0) + 1);
    const hit = { path, n: counts.get(path) ?? 0, method, headers, body: '', atMs: performance.now() };
    const isPage = path !== '/robots.txt';
    if (isPage) hits.push(hit);
    load.peak = Math.max(load.peak, ++load.active);
    events.emit('hit');
    hit.body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const handler = handlers[path] ?? (isPage ? handlers['*'] : undefined) ?? { status: 404 };
    const given = (typeof handler === 'function' ? await handler(hit, response) : handler) as Answer;
    const answer = typeof given === 'string' ? { body: given } : given;
    if (answer?.delayMs) await sleep(answer.delayMs);
    load.active--;
    if (!answer) return;
    response.writeHead(answer.status ?? 200, {
      'content-type': 'text/html; charset=utf-8',
      'content-length': Buffer.byteLength(answer.body ?? ''),
      ...answer.headers,
    });
    response.end(answer.body);
  }).on('connection', () => load.connections++);
  const port = await listen(server, host);
  return {
    server,
    port,
    origin: `http://${host}:${port}`,
    url: `http://${host}:${port}/`,
    /** Without those for /robots.txt. */
    hits,
    load,
    count: (path: string) => counts.get(path) ?? 0,
    paths: () => hits.map((hit) => hit.path).sort(),
    async reached(count: number) {
      while (hits.length < count) await once(events, 'hit');
    },
  };
}

export const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

export const page = (title: string | number, ...links: string[]) =>
  `<!doctype html><title>${title}</title>${links.map((link) => `<a href="${link}">link</a>`).join('')}`;

export const redirect = (location: string, status = 302, headers = {}) => ({
  status,
  headers: { location, ...headers },
});

/** A site of `size` pages titled 0, 1, 2 and so on, each of which links to four more and to the first. */
export function numbered(size: number, delayMs = 0) {
  return {
    '*': ({ path }: Hit) => {
      const index = Number(path.slice(1));
      const children = [1, 2, 3, 4].map((step) => 4 * index + step).filter((child) => child < size);
      return { delayMs, body: page(index, '/', ...children.map((child) => `/${child}`)) };
    },
  };
}
