import type { RequestSettings } from '../../options/request-options.ts';
import { BoundedMap } from '../bounded-map.ts';
import { Fault } from '../fault.ts';
import type { Hop, Reply } from '../hop.ts';
import { Exchange } from '../http/exchange.ts';
import type { WireRequest } from '../http/request.ts';
import { type Destination, Dialer } from './dialer.ts';
import { Pool } from './pool.ts';
import type { ProxyServer } from './proxy.ts';
import { tlsIdentity } from './tls.ts';

const MAX_RESENDS = 4;
/** A server that ends its HTTP/2 connections early can turn one request away many times while it serves others. */
const MAX_REQUEUES = 200;
const MAX_REMEMBERED_ORIGINS = 1000;

/** Puts a request on a connection, old or new, and on another where the fault was the connection's. */
export class Connections {
  readonly #pool = new Pool();
  readonly #dialer = new Dialer(this.#pool);
  /** Handshakes that may end in HTTP/2, whose one connection would serve everyone who waits. */
  readonly #handshakes = new Map<string, Promise<unknown>>();
  readonly #connecting = new Set<Exchange>();
  readonly #http1Only = new BoundedMap<string, true>(MAX_REMEMBERED_ORIGINS);
  readonly #identities = new WeakMap<RequestSettings, string>();
  #isDestroyed = false;

  /** Rejects as an `Exchange` does. */
  async send(hop: Hop, url: URL, request: WireRequest, proxy: ProxyServer | undefined): Promise<Reply> {
    for (let resends = 0, setbacks = 0; ; resends++) {
      hop.signal?.throwIfAborted();
      if (this.#isDestroyed) throw closed();
      const destination = this.#destination(hop, url, request.origin, proxy);
      const exchange = new Exchange(hop);
      // If an idle connection turns out to be stale, nobody can tell whether the server acted on the request.
      this.#start(destination, request, exchange, resends === 0 && request.isRepeatable);
      try {
        return await exchange.reply;
      } catch (error) {
        if (!(error instanceof Fault) || !error.remedy) throw error;
        if (error.remedy === 'requeue' ? resends >= MAX_REQUEUES : ++setbacks > MAX_RESENDS) throw error;
        if (error.remedy === 'http1') {
          if (hop.settings.http === '2') throw error;
          this.#http1Only.set(request.origin, true);
        }
      }
      await hop.beforeResend?.();
    }
  }

  destroy(): void {
    this.#isDestroyed = true;
    for (const exchange of this.#connecting) exchange.fail(closed());
    this.#pool.destroy();
    this.#dialer.close();
  }

  #destination(
    { settings, named, trusted }: Hop,
    url: URL,
    origin: string,
    proxy: ProxyServer | undefined,
  ): Destination {
    let identity = this.#identities.get(settings);
    if (identity === undefined) {
      identity = `${settings.http} ${tlsIdentity(settings)} ${JSON.stringify(settings.resolve)}`;
      this.#identities.set(settings, identity);
    }
    const offersHttp2 =
      settings.http === '2' || (settings.http === 'auto' && url.protocol === 'https:' && !this.#http1Only.has(origin));
    const traits =
      (named || settings.allowPrivate ? 1 : 0) + (trusted && settings.cert ? 2 : 0) + (offersHttp2 ? 4 : 0);
    return { key: `${origin} ${traits} ${identity} ${proxy?.href ?? ''}`, url, proxy, offersHttp2 };
  }

  #start(destination: Destination, request: WireRequest, exchange: Exchange, acceptsIdle: boolean): void {
    if (this.#reuse(destination.key, request, exchange, acceptsIdle)) return;
    this.#connecting.add(exchange);
    this.#connect(destination, request, exchange, acceptsIdle)
      .catch((error) => exchange.fail(error))
      .finally(() => this.#connecting.delete(exchange));
  }

  #reuse(key: string, request: WireRequest, exchange: Exchange, acceptsIdle: boolean): boolean {
    const connection = this.#pool.take(key);
    if (!connection) return false;
    const isUsable = acceptsIdle || connection.isMultiplexed;
    if (isUsable) connection.send(request, exchange);
    else connection.destroy();
    return isUsable;
  }

  async #connect(
    destination: Destination,
    request: WireRequest,
    exchange: Exchange,
    acceptsIdle: boolean,
  ): Promise<void> {
    const { key, offersHttp2 } = destination;
    const signal = exchange.connect();
    const earlier = this.#handshakes.get(key);
    if (earlier) {
      await earlier;
      signal.throwIfAborted();
      if (this.#reuse(key, request, exchange, acceptsIdle)) return;
    }
    const sending = this.#dialer.open(destination, exchange, signal).then((connection) => {
      if (signal.aborted) connection.destroy();
      else connection.send(request, exchange);
    });
    if (offersHttp2 && !earlier && !this.#pool.knows(key)) {
      const forget = () => this.#handshakes.delete(key);
      this.#handshakes.set(key, sending.then(forget, forget));
    }
    await sending;
  }
}

function closed(): Fault {
  return new Fault('CONNECTION', 'the client was closed');
}
