import type { CrawlHop, CrawlReply, Wire } from '../engine/crawl-hop.ts';
import { CrawlError } from '../errors.ts';
import type { Renderer } from './renderer.ts';

/** Runs in a browser the pages whose settings ask for it. */
export function withRendering(inner: Wire): Wire {
  let renderer: Promise<Renderer> | undefined;
  let isClosed = false;

  async function fetchAndRender(hop: CrawlHop): Promise<CrawlReply> {
    const reply = await inner.send(hop);
    const { needsBrowser } = await import('./shell.ts');
    if (!needsBrowser(reply, hop.settings.render)) return reply;
    if (isClosed) throw new CrawlError('CONNECTION', `${hop.url}: the crawl has ended.`, { url: hop.url });
    renderer ??= import('./renderer.ts').then(({ Renderer }) => new Renderer(inner.send));
    return (await renderer).render(hop, reply);
  }

  return {
    ...inner,
    send: (hop) => (hop.settings.render === 'never' || hop.purpose !== 'page' ? inner.send(hop) : fetchAndRender(hop)),
    async close() {
      isClosed = true;
      await (await renderer)?.close();
      await inner.close();
    },
  };
}
