import type { Wire } from '../engine/crawl-hop.ts';
import { Client } from '../fetch/client.ts';
import { withRendering } from '../render/rendering.ts';

/** The way to the sites for one worker, with the features that wrap it. */
export async function openWire(): Promise<Wire> {
  return withRendering(new Client());
}
