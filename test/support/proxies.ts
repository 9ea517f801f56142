import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect, createServer as createTcpServer, type Socket } from 'node:net';
import { listen } from './site.ts';

/** Whatever a proxy here is asked for, it reaches only that port of 127.0.0.1. */
function splice(client: Socket, port: number) {
  const upstream = connect(port, '127.0.0.1').on('error', () => client.destroy());
  client.on('error', () => {}).on('close', () => upstream.destroy());
  client.pipe(upstream).pipe(client);
}

/** An HTTP proxy that forwards and tunnels. While `state.refusal` is set, it answers with that status instead. */
export async function httpProxy(tls?: { key: string; cert: string }) {
  const asked: IncomingMessage[] = [];
  const state = { refusal: 0 };
  const server = tls ? createSecureServer(tls) : createServer();
  server.on('request', (incoming, response) => {
    asked.push(incoming);
    if (state.refusal) return response.writeHead(state.refusal).end();
    const { port, pathname, search } = new URL(incoming.url);
    const { 'proxy-authorization': _, ...headers } = incoming.headers;
    const options = {
      host: '127.0.0.1',
      port,
      path: pathname + search,
      method: incoming.method,
      headers,
      agent: false,
    };
    const upstream = request(options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    incoming.pipe(upstream).on('error', () => response.writeHead(502).end());
  });
  server.on('connect', (incoming, socket) => {
    asked.push(incoming);
    if (state.refusal) return socket.end(`HTTP/1.1 ${state.refusal} No\r\n\r\n`);
    socket.write('HTTP/1.0 200 Connection established\r\n\r\n');
    splice(socket, Number(incoming.url.split(':').at(-1)));
  });
  const address = `127.0.0.1:${await listen(server)}`;
  return { asked, state, address, url: `${tls ? 'https' : 'http'}://${address}` };
}

/** A SOCKS5 proxy that wants the login `name:password`, and notes the host names that it is asked for. */
export async function socksProxy(login: string) {
  const hosts: string[] = [];
  const server = createTcpServer(async (socket) => {
    const ask = async (...reply: number[]): Promise<Buffer> => {
      socket.write(Buffer.from(reply));
      return (await once(socket, 'data').catch(() => new Promise(() => {})))[0];
    };
    await ask();
    const given = await ask(5, 2);
    const nameEnd = 2 + given[1];
    if (`${given.subarray(2, nameEnd)}:${given.subarray(nameEnd + 1)}` !== login)
      return socket.end(Buffer.from([1, 1]));
    const target = await ask(1, 0);
    hosts.push(target[3] === 3 ? target.subarray(5, -2).toString() : target.subarray(4, -2).join('.'));
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    splice(socket, target.readUInt16BE(target.length - 2));
  });
  return { hosts, address: `127.0.0.1:${await listen(server)}` };
}
