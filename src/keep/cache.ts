import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { CrawlHop, CrawlReply, Wire } from '../engine/crawl-hop.ts';
import { keyOf } from '../engine/task.ts';
import { FileSink } from '../fetch/file-sink.ts';
import type { BodySink, Reply, ReplyHead } from '../fetch/hop.ts';
import { isWanted } from '../fetch/http/content-type.ts';
import { DEFAULT_MAX_BYTES, NO_BYTES } from '../fetch/http/download.ts';
import { CacheEntry, trailerOf } from './cache-entry.ts';
import { diskFault, withCopy, writeWhole } from './sinks.ts';

const NO_TIME = { dnsMs: 0, connectMs: 0, firstByteMs: 0, totalMs: 0 };

/** Who asks is part of the key, so that one user's pages are not replayed to another. Only its hash is kept. */
function pathOf(folder: string, hop: CrawlHop): string {
  const { headers, cookie, user } = hop.settings;
  const name = hash('sha256', JSON.stringify([keyOf(hop), hop.headers, hop.trusted && [headers, cookie, user]]));
  return join(folder, name.slice(0, 2), name.slice(2, 40));
}

/** An error is asked for again. Only a missing robots.txt is an answer in itself. */
function isKept({ purpose }: CrawlHop, { status }: Reply): boolean {
  return status < 400 ? status !== 304 : purpose === 'robots' && status < 500 && status !== 408 && status !== 429;
}

function entrySink(path: string, head: ReplyHead): BodySink {
  const file = new FileSink(path);
  let bytes = 0;
  return {
    write(chunk) {
      bytes += chunk.length;
      return file.write(chunk);
    },
    finish: () => file.write(trailerOf(head, bytes, false)).then(() => file.finish()),
    abort: () => file.abort(),
  };
}

/** The entry as the reply to `hop`, unless the hop wants a body that the entry lacks or that is over its limit. */
async function replyFrom(entry: CacheEntry, hop: CrawlHop): Promise<Reply | undefined> {
  const { head } = entry;
  const isSuccess = head.status < 300;
  const reply = { ...head, body: NO_BYTES, timings: NO_TIME };
  if (isSuccess && !isWanted(head.contentType, hop.types)) return { ...reply, bytes: 0, unwanted: true };
  if (head.unwanted || head.bytes > (hop.settings.maxSize ?? head.bytes)) return undefined;
  const sink = isSuccess ? hop.sink?.(head) : undefined;
  if (sink) return entry.pourInto(sink).then(() => reply);
  return head.bytes > (hop.settings.maxSize ?? DEFAULT_MAX_BYTES) ? undefined : { ...reply, body: entry.body() };
}

function conditionsFor({ head }: CacheEntry, { method }: CrawlHop): Record<string, string> | undefined {
  const { etag, 'last-modified': modified } = head.headers;
  if (method !== 'GET' || head.status !== 200 || head.unwanted) return undefined;
  // A date has whole seconds only, so it is no help beside a tag.
  return etag ? { 'if-none-match': etag } : modified ? { 'if-modified-since': modified } : undefined;
}

/** Keeps responses in `folder`, and asks only whether they have changed. With `replay` it does not ask. */
export function withCache(inner: Wire, folder: string, replay: boolean): Wire {
  async function download(hop: CrawlHop, path: string): Promise<CrawlReply> {
    let isStreamed = false;
    const sink = withCopy(hop, (head) => {
      isStreamed = true;
      return entrySink(path, head);
    });
    const reply = await inner.send({ ...hop, sink });
    if (isStreamed) return reply;
    if (isKept(hop, reply))
      writeWhole(path, Buffer.concat([reply.body, trailerOf(reply, reply.body.length, reply.unwanted)]));
    else if (reply.status === 404 || reply.status === 410) rmSync(path, { force: true });
    return reply;
  }

  async function revalidate(entry: CacheEntry, hop: CrawlHop, path: string): Promise<CrawlReply> {
    const conditions = conditionsFor(entry, hop);
    const reply = await download({ ...hop, headers: { ...hop.headers, ...conditions } }, path);
    if (!conditions || reply.status !== 304) return reply;
    const kept = await replyFrom(entry, hop);
    if (kept) return { ...kept, timings: reply.timings };
    await hop.beforeResend?.();
    return download(hop, path);
  }

  async function send(hop: CrawlHop): Promise<CrawlReply> {
    if (hop.purpose === 'probe') return inner.send(hop);
    const path = pathOf(folder, hop);
    const entry = hop.isRepeat ? undefined : CacheEntry.open(path);
    if (!entry) return download(hop, path);
    try {
      const replayed = replay && (await replyFrom(entry, hop));
      return replayed ? { ...replayed, replayed: true } : await revalidate(entry, hop, path);
    } finally {
      entry.close();
    }
  }

  return { ...inner, send: (hop) => send(hop).catch((error) => diskFault(error, `the cache in ${folder}`)) };
}
