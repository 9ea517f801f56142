import type { Socket } from 'node:net';
import { lazy } from '../../load.ts';
import { Fault, reasonOf } from '../fault.ts';
import { HeadReader } from '../http/response-head.ts';
import type { Endpoint } from '../site.ts';
import { type ProxyServer, proxyFault } from './proxy.ts';

const socks = lazy<typeof import('socks')>('socks');

/** Has the proxy at the end of `socket` connect it through to `target`, whose name the proxy looks up. */
export async function tunnel(socket: Socket, proxy: ProxyServer, target: Endpoint, userAgent: string): Promise<void> {
  try {
    await (proxy.scheme === 'socks' ? askSocks(socket, proxy, target) : askConnect(socket, proxy, target, userAgent));
  } catch (error) {
    if (error instanceof Fault && error.code === 'PROXY') throw error;
    // The error of `socks` holds the password, so it is not kept as the cause.
    const reason = reasonOf(error);
    const proxyIsDown = /authentication|handshake/i.test(reason);
    throw new Fault('PROXY', `the proxy ${proxy.label} opened no tunnel (${reason})`, { proxyIsDown });
  }
}

async function askSocks(socket: Socket, { endpoint, credentials }: ProxyServer, destination: Endpoint): Promise<void> {
  const client = new (socks().SocksClient)({
    command: 'connect',
    proxy: { ...endpoint, type: 5, userId: credentials?.name, password: credentials?.password },
    destination,
    // The exchange has the deadline, and closes the socket.
    timeout: 2 ** 31 - 1,
  });
  await new Promise((resolve, reject) => client.on('established', resolve).on('error', reject).connect(socket));
  // It resumes the socket in the next turn of the event loop, which must not catch the next owner unprepared.
  await new Promise((resolve) => setImmediate(resolve));
}

function askConnect(socket: Socket, proxy: ProxyServer, { host, port }: Endpoint, userAgent: string): Promise<void> {
  const authority = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const lines = [`CONNECT ${authority} HTTP/1.1`, `Host: ${authority}`, `User-Agent: ${userAgent}`];
  if (proxy.authorization) lines.push(`Proxy-Authorization: ${proxy.authorization}`);
  socket.write(`${lines.join('\r\n')}\r\n\r\n`);
  return new Promise((resolve, reject) => {
    const heads = new HeadReader();
    const onReadable = () => {
      try {
        const chunk: Buffer | null = socket.read();
        const head = chunk && heads.read(chunk, 0);
        if (!head) return;
        if (head.status < 200 || head.status > 299) throw proxyFault(proxy, head.status);
        socket.off('readable', onReadable);
        if (heads.endedAt < chunk.length) socket.unshift(chunk.subarray(heads.endedAt));
        resolve();
      } catch (error) {
        reject(error);
      }
    };
    socket.on('readable', onReadable).once('error', reject);
    socket.once('close', () => reject(new Error('it hung up')));
  });
}
