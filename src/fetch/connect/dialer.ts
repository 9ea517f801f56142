import type { Socket } from 'node:net';
import { Fault } from '../fault.ts';
import type { Exchange } from '../http/exchange.ts';
import { Http1Connection } from '../http/http1.ts';
import { Http2Connection } from '../http/http2.ts';
import { type Endpoint, endpointOf } from '../site.ts';
import { Dns, fixedAddresses } from './dns.ts';
import type { Connection, Pool } from './pool.ts';
import { publicAddresses } from './private-address.ts';
import type { ProxyServer } from './proxy.ts';
import { connectTcp } from './tcp.ts';
import { Tls } from './tls.ts';
import { tunnel } from './tunnel.ts';

/** Where a connection leads, and how. */
export interface Destination {
  /** Covers all that the connection depends on, the hop's permissions included. */
  key: string;
  url: URL;
  proxy: ProxyServer | undefined;
  offersHttp2: boolean;
}

/** Opens connections: the look-up, the private-address guard, TCP, a proxy's tunnel, TLS and the HTTP version. */
export class Dialer {
  readonly #dns = new Dns();
  readonly #tls = new Tls();
  readonly #pool: Pool;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  /** Rejects with a `Fault` or the signal's reason, and then leaves no socket open. */
  async open(
    { key, url, proxy, offersHttp2 }: Destination,
    exchange: Exchange,
    signal: AbortSignal,
  ): Promise<Connection> {
    const { settings, named, trusted } = exchange.hop;
    const target = endpointOf(url);
    const context = url.protocol === 'https:' ? this.#tls.context(settings, trusted) : undefined;
    const isPlainHttp1 = !context && !offersHttp2;
    const guard = named || settings.allowPrivate ? (addresses: string[]) => addresses : publicAddresses;
    let socket: Socket;
    if (proxy) {
      // The proxy looks names up, so only an address that is evident can be checked.
      const evident = fixedAddresses(target.host, target.port, settings.resolve);
      if (evident) guard(evident);
      socket = await this.#reachProxy(proxy, exchange, signal);
    } else {
      socket = await connectTcp(guard(await this.#addressesOf(target, exchange)), target.port, isPlainHttp1, signal);
    }
    const forwarder = isPlainHttp1 && proxy?.scheme !== 'socks' ? proxy : undefined;
    signal.addEventListener('abort', () => socket.destroy());
    try {
      signal.throwIfAborted();
      if (proxy && !forwarder) await tunnel(socket, proxy, target, settings.userAgent);
      let isHttp2 = offersHttp2;
      if (context) {
        const protocols = offersHttp2 ? ['h2', 'http/1.1'] : ['http/1.1'];
        const handshake = { host: target.host, context, insecure: settings.insecure, protocols, sessionKey: key };
        const secured = await this.#tls.secure(socket, handshake, signal);
        socket = secured;
        isHttp2 = secured.alpnProtocol === 'h2';
      }
      if (settings.http === '2' && !isHttp2) throw new Fault('PROTOCOL', 'the server has no HTTP/2. Leave --http out');
      if (socket.destroyed) throw new Fault('CONNECTION', 'the connection closed before the request was sent');
      return isHttp2
        ? new Http2Connection(key, socket, this.#pool, url.origin)
        : new Http1Connection(key, socket, this.#pool, forwarder);
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  close(): void {
    this.#dns.cancel();
  }

  async #addressesOf({ host, port }: Endpoint, exchange: Exchange): Promise<string[]> {
    const addresses = fixedAddresses(host, port, exchange.hop.settings.resolve) ?? (await this.#dns.lookup(host));
    exchange.resolved();
    return addresses;
  }

  async #reachProxy(
    { endpoint, scheme, label }: ProxyServer,
    exchange: Exchange,
    signal: AbortSignal,
  ): Promise<Socket> {
    const { settings } = exchange.hop;
    const context = scheme === 'https' ? this.#tls.context(settings, false) : undefined;
    let socket: Socket | undefined;
    try {
      socket = await connectTcp(await this.#addressesOf(endpoint, exchange), endpoint.port, false, signal);
      if (!context) return socket;
      const handshake = { host: endpoint.host, context, insecure: settings.insecure, protocols: ['http/1.1'] };
      return await this.#tls.secure(socket, handshake, signal);
    } catch (error) {
      socket?.destroy();
      if (!(error instanceof Fault)) throw error;
      throw new Fault('PROXY', `the proxy ${label} failed: ${error.message}`, {
        cause: error.cause,
        proxyIsDown: true,
      });
    }
  }
}
