import { CrawlError } from '../errors.ts';
import { DigestChallenge } from './auth/digest-auth.ts';
import { BoundedMap } from './bounded-map.ts';
import { Connections } from './connect/connections.ts';
import { environmentProxy } from './connect/proxy-environment.ts';
import { ProxyPool } from './connect/proxy-pool.ts';
import { Fault } from './fault.ts';
import type { Hop, Reply, Transport } from './hop.ts';
import { toRequest, type WireRequest } from './http/request.ts';

const MAX_CHALLENGES = 1000;
const MAX_PROXY_POOLS = 1000;

/** Sends hops over the network. It holds what they share: connections, look-ups and the health of proxies. */
export class Client {
  readonly #connections = new Connections();
  readonly #challenges = new BoundedMap<string, DigestChallenge>(MAX_CHALLENGES);
  readonly #environmentProxy = environmentProxy(process.env);
  /** By content too, since requests with their own options bring equal lists. */
  readonly #poolsByList = new WeakMap<readonly string[], ProxyPool>();
  readonly #poolsByContent = new BoundedMap<string, ProxyPool>(MAX_PROXY_POOLS);

  readonly send: Transport = async (hop) => {
    const url = new URL(hop.url);
    const request = toRequest(hop, url);
    try {
      const { authorization } = request.headers;
      return await (authorization?.startsWith('Basic ')
        ? this.#sendWithLogin(hop, url, request, Buffer.from(authorization.slice(6), 'base64').toString('latin1'))
        : this.#sendExpecting(hop, url, request));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const { code, message, cause, status, sent } = error;
      throw new CrawlError(code, `${hop.url}: ${message}.`, { cause, url: hop.url, status, sent });
    }
  };

  /** Closes every connection. Hops that are under way fail. */
  async close(): Promise<void> {
    this.#connections.destroy();
  }

  /** Basic goes out unasked, since many APIs never ask. A server that asks for Digest gets that from then on. */
  async #sendWithLogin(hop: Hop, url: URL, request: WireRequest, login: string): Promise<Reply> {
    const known = this.#challenges.get(request.origin);
    if (known) request.headers.authorization = known.answer(login, request);
    const reply = await this.#sendExpecting(hop, url, request);
    if (reply.status !== 401) return reply;
    const challenge = DigestChallenge.from(reply.headers['www-authenticate'] ?? '');
    if (!challenge && !known) return reply;
    await hop.beforeResend?.();
    // Built anew, with any cookie that came with the challenge.
    const again = toRequest(hop, url);
    if (challenge) {
      again.headers.authorization = challenge.answer(login, again);
      this.#challenges.set(request.origin, challenge);
    } else this.#challenges.delete(request.origin);
    return this.#sendExpecting(hop, url, again);
  }

  #sendExpecting(hop: Hop, url: URL, request: WireRequest): Promise<Reply> {
    const sending = this.#route(hop, url, request);
    if (!request.headers.expect) return sending;
    return sending.then(async (reply) => {
      if (reply.status !== 417) return reply;
      await hop.beforeResend?.();
      return this.#route(hop, url, { ...request, headers: { ...request.headers, expect: '' } });
    });
  }

  #route(hop: Hop, url: URL, request: WireRequest): Promise<Reply> {
    const proxies = this.#proxiesFor(hop, url);
    if (!proxies) return this.#connections.send(hop, url, request, undefined);
    return proxies.send(request, async (proxy, isResend) => {
      if (isResend) await hop.beforeResend?.();
      return this.#connections.send(hop, url, request, proxy);
    });
  }

  #proxiesFor({ settings }: Hop, url: URL): ProxyPool | undefined {
    const hrefs = settings.proxy ?? this.#environmentProxy(url);
    if (hrefs.length === 0) return undefined;
    let pool = this.#poolsByList.get(hrefs);
    if (!pool) {
      const content = hrefs.join(' ');
      pool = this.#poolsByContent.get(content) ?? new ProxyPool(hrefs);
      this.#poolsByContent.set(content, pool);
      this.#poolsByList.set(hrefs, pool);
    }
    return pool;
  }
}
