import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { CrawlHop, CrawlReply, Wire } from '../engine/crawl-hop.ts';
import { isRunning } from '../engine/identity.ts';
import { FileSink } from '../fetch/file-sink.ts';
import { isHtml, isText } from '../page/media-type.ts';
import { placeOf } from './file-name.ts';
import { diskFault, writeWhole } from './sinks.ts';

/** A site's folder never begins with a dot. */
const PARTS = '.antcrawl-parts-';

/** Makes this worker's folder for files that are not whole yet, and clears away those of workers that were killed. */
function makePartFolder(folder: string): string {
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder)) {
    const isStale = name.startsWith(PARTS) && !isRunning(Number.parseInt(name.slice(PARTS.length), 10));
    if (isStale) rmSync(join(folder, name), { recursive: true, force: true });
  }
  return mkdtempSync(join(folder, `${PARTS}${process.pid}-`));
}

/** Saves each page under `folder`. A body that a route may read stays in memory too, and any other is only streamed. */
export function withSaving(inner: Wire, folder: string, plain: boolean): Wire {
  const explain = (error: unknown): never => diskFault(error, `to ${folder}`);
  const isRead = plain ? isHtml : isText;
  let partFolder: string;
  try {
    partFolder = makePartFolder(folder);
  } catch (error) {
    explain(error);
  }

  async function send(hop: CrawlHop): Promise<CrawlReply> {
    const pathFor = (contentType: string): string => join(folder, ...placeOf(hop, contentType));
    let taken: 'elsewhere' | 'streamed' | undefined;
    const reply = await inner.send({
      ...hop,
      sink(head) {
        const other = hop.sink?.(head);
        taken = other ? 'elsewhere' : isRead(head.contentType) ? undefined : 'streamed';
        return taken === 'streamed' ? new FileSink(pathFor(head.contentType), { partFolder }) : other;
      },
    });
    if (reply.status >= 300 || reply.unwanted || taken === 'elsewhere') return reply;
    const path = pathFor(reply.contentType);
    if (!taken) writeWhole(path, reply.body, partFolder);
    return { ...reply, file: relative('.', path) };
  }

  return {
    ...inner,
    send: (hop) => (hop.purpose === 'page' && hop.method !== 'HEAD' ? send(hop).catch(explain) : inner.send(hop)),
    async close() {
      await inner.close();
      rmSync(partFolder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
