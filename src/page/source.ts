import type { ResponseHeaders } from './response.ts';

/** What the readers of this folder need from a page. */
export interface Source {
  readonly url: string;
  readonly headers: ResponseHeaders;
  readonly contentType: string;
  readonly body: Uint8Array;
  readonly encoding: string;
  readonly text: string;
}

const READINGS = Symbol('readings');

type Remembering = Source & { [READINGS]?: unknown[] };

export interface Reader<Reading> {
  (page: Source): Reading;
  isRead(page: Source): boolean;
}

let readerCount = 0;

/**
 * Makes a reader run once for each page. The result is kept on the page itself: in a WeakMap, every page's DOM would
 * outlive the young generation, and collecting it would cost more than building it.
 */
export function oncePerPage<Reading>(read: (page: Source) => Reading): Reader<Reading> {
  const slot = readerCount++;
  const reader = (page: Remembering): Reading => {
    if (!page[READINGS]) Object.defineProperty(page, READINGS, { value: [] });
    const readings = page[READINGS] as Reading[];
    readings[slot] ??= read(page);
    return readings[slot];
  };
  return Object.assign(reader, { isRead: (page: Remembering) => page[READINGS]?.[slot] !== undefined });
}
