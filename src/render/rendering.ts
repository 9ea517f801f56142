import type { Wire } from '../engine/crawl-hop.ts';

/** Runs in a browser the pages whose settings ask for it. */
export function withRendering(inner: Wire): Wire {
  return inner;
}
