// An HTTP server that does as little as it can, since it shares its cores with what is being timed.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { count } from '../harness/checks.mjs';
import { LOOPBACK } from './daemon.mjs';

/**
 * @callback Site
 * @param {string} path
 * @param {number} host The index of the address that was asked.
 * @returns {{ id?: number | string, body?: string | Buffer, type?: string, delayMs?: number } | undefined}
 *   Pages are counted by `id`. No `body` is a 404.
 */

/** Serves GET requests for a {@link Site}, on one port of each of the loopback `addresses`. */
export async function serveSite({ defer }, site, addresses = [LOOPBACK]) {
  let hits = new Map();
  const sockets = new Set();

  function accept(socket, host) {
    sockets.add(socket);
    // Crawlers that are killed reset their connections.
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    let unread = '';
    socket.on('data', (chunk) => {
      unread += chunk.latin1Slice();
      for (let end = unread.indexOf('\r\n\r\n'); end >= 0; end = unread.indexOf('\r\n\r\n')) {
        const page = site(unread.slice('GET '.length, unread.indexOf(' HTTP/')), host) ?? {};
        unread = unread.slice(end + 4);
        if (page.id !== undefined) count(hits, page.id);
        if (page.delayMs) setTimeout(respond, page.delayMs, socket, page);
        else respond(socket, page);
      }
    });
  }

  const listeners = [];
  defer(() => {
    for (const listener of listeners) listener.close();
    for (const socket of sockets) socket.destroy();
  });
  let port = 0;
  for (const [host, address] of addresses.entries()) {
    const listener = createServer({ noDelay: true }, (socket) => accept(socket, host)).listen(port, address);
    listeners.push(listener);
    await once(listener, 'listening');
    port = listener.address().port;
  }
  const urls = addresses.map((address) => `http://${address}:${port}/`);
  return {
    url: urls[0],
    urls,
    pagesServed: () => hits.size,
    takeHits() {
      const taken = hits;
      hits = new Map();
      return taken;
    },
  };
}

function respond(socket, { body, type = 'text/html; charset=utf-8' }) {
  const status = body === undefined ? '404 Not Found' : '200 OK';
  const head = `HTTP/1.1 ${status}\r\ncontent-type: ${type}\r\ncontent-length: ${Buffer.byteLength(body ?? '')}\r\n\r\n`;
  socket.write(Buffer.isBuffer(body) ? Buffer.concat([Buffer.from(head), body]) : head + (body ?? ''));
}

/** The `index`th of many addresses in 127.0.0.0/8, from 127.1.0.1 on. */
export function loopbackAddress(index) {
  const network = Math.floor(index / 250);
  return `127.${1 + (network >> 8)}.${network & 255}.${1 + (index % 250)}`;
}
