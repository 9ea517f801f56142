import { Fault } from '../fault.ts';
import type { Reply } from '../hop.ts';
import type { WireRequest } from '../http/request.ts';
import { ProxyServer } from './proxy.ts';

/** A failure that may be the site's is believed once this many proxies agree: few if they are known to work. */
const MAX_WITNESSES = 8;
const MAX_PROVEN_WITNESSES = 2;
const GATEWAY_STATUSES = [502, 504];
/** What proxies answer to a wrong password, a client that they do not serve, or a broken route. */
const REFUSAL_STATUSES = [401, 403, 500, 503];

/** Proxies that take turns. One that fails rests, and the request goes to the next. */
export class ProxyPool {
  readonly #proxies: ProxyServer[];
  #turn = 0;

  constructor(hrefs: readonly string[]) {
    this.#proxies = [...new Set(hrefs)].map((href) => new ProxyServer(href));
  }

  /** Calls `send` with one proxy after another, until there is a result that no proxy is to blame for. */
  async send(request: WireRequest, send: (proxy: ProxyServer, isResend: boolean) => Promise<Reply>): Promise<Reply> {
    const tried = new Set<ProxyServer>();
    const suspects: ProxyServer[] = [];
    for (;;) {
      const proxy = this.#next(tried);
      tried.add(proxy);
      const result = await send(proxy, tried.size > 1).catch((error) =>
        error instanceof Fault ? error : Promise.reject(error),
      );
      const isImplicated = implicates(proxy, result, request);
      const isFault = result instanceof Fault;
      if (isFault && result.proxyIsDown) proxy.failed();
      else if (isImplicated) suspects.push(proxy);
      else if (result.status !== undefined) {
        proxy.worked();
        for (const suspect of suspects) suspect.failed();
      }
      const mayResend = isImplicated && (request.isRepeatable || (isFault && !result.sent));
      const isConfirmed =
        suspects.length >= MAX_WITNESSES || suspects.filter(({ isProven }) => isProven).length >= MAX_PROVEN_WITNESSES;
      if (mayResend && !isConfirmed && tried.size < this.#proxies.length) continue;
      if (isFault) throw result;
      return result;
    }
  }

  /** The next in turn that is not resting, or else the one whose rest ends first. */
  #next(tried: ReadonlySet<ProxyServer>): ProxyServer {
    const nowMs = performance.now();
    let best: ProxyServer | undefined;
    for (let step = 0; step < this.#proxies.length && !(best && best.restsUntilMs <= nowMs); step++) {
      const proxy = this.#proxies[this.#turn++ % this.#proxies.length] as ProxyServer;
      if (!tried.has(proxy) && (!best || proxy.restsUntilMs < best.restsUntilMs)) best = proxy;
    }
    const proxy = best as ProxyServer;
    if (proxy.restsUntilMs <= nowMs) proxy.chosen();
    return proxy;
  }
}

/** Whether the proxy, and not the site, may be the cause. */
function implicates(proxy: ProxyServer, result: Reply | Fault, { origin }: WireRequest): boolean {
  if (result instanceof Fault) {
    return result.status === undefined && /PROXY|CONNECTION|TIMEOUT|PROTOCOL|TRUNCATED|TLS/.test(result.code);
  }
  // Outside a tunnel, a proxy's own answers look like the site's.
  if (proxy.scheme === 'socks' || origin.startsWith('https:') || result.headers['retry-after']) return false;
  return GATEWAY_STATUSES.includes(result.status) || (!proxy.isProven && REFUSAL_STATUSES.includes(result.status));
}
