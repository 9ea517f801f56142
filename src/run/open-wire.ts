import type { Wire } from '../engine/crawl-hop.ts';
import { withSiteLogins } from '../fetch/auth/site-logins.ts';
import { Client } from '../fetch/client.ts';
import type { Plan } from '../recipe/plan.ts';
import { withRendering } from '../render/rendering.ts';

/** The way to the sites for one worker. A WARC has responses as they came, and a saved file the page as routes see it. */
export async function openWire({ settings: { cache, replay, warc, save }, plain, start }: Plan): Promise<Wire> {
  const client = new Client();
  let wire: Wire = { send: client.send, close: () => client.close() };
  if (cache) wire = (await import('../keep/cache.ts')).withCache(wire, cache, replay);
  if (warc) wire = await (await import('../keep/warc.ts')).withWarc(wire, warc);
  wire = {
    ...wire,
    send: withSiteLogins(
      wire.send,
      start.map(({ ask }) => ask),
    ),
  };
  wire = withRendering(wire);
  if (save) wire = (await import('../keep/save.ts')).withSaving(wire, save, plain);
  return wire;
}
