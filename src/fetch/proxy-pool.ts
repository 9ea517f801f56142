import { Fault } from './fault.ts';
import type { Reply } from './hop.ts';
import { ProxyServer } from './proxy.ts';

/** A failure that may be the site's is believed once this many proxies agree: few if they are known to work. */
const MAX_WITNESSES = 8;
const MAX_PROVEN_WITNESSES = 2;

/** Proxies that take turns. One that fails rests, and the request goes to the next. */
export class ProxyPool {
  readonly #proxies: ProxyServer[];
  #turn = 0;

  constructor(hrefs: readonly string[]) {
    this.#proxies = [...new Set(hrefs)].map((href) => new ProxyServer(href));
  }

  /** Calls `send` with one proxy after another, until there is a result that no proxy is to blame for. */
  async send(isRepeatable: boolean, send: (proxy: ProxyServer, isResend: boolean) => Promise<Reply>): Promise<Reply> {
    const tried = new Set<ProxyServer>();
    const suspects: ProxyServer[] = [];
    for (;;) {
      const proxy = this.#next(tried);
      tried.add(proxy);
      const result = await send(proxy, tried.size > 1).catch((error) =>
        error instanceof Fault ? error : Promise.reject(error),
      );
      const isFault = result instanceof Fault;
      if (isFault && result.proxyIsDown) proxy.failed();
      else if (implicatesProxy(result)) suspects.push(proxy);
      else if (result.status !== undefined) {
        proxy.worked();
        for (const suspect of suspects) suspect.failed();
      }
      const mayResend = implicatesProxy(result) && (isRepeatable || (isFault && !result.sent));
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
function implicatesProxy(result: Reply | Fault): boolean {
  if (!(result instanceof Fault)) return result.status === 502 || result.status === 504;
  return result.status === undefined && /PROXY|CONNECTION|TIMEOUT|PROTOCOL|TRUNCATED|TLS/.test(result.code);
}
