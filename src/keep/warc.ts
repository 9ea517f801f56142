import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, open, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGzip, gzip, gzipSync } from 'node:zlib';
import type { CrawlHop, CrawlReply, Piece, Wire } from '../engine/crawl-hop.ts';
import { FileSink } from '../fetch/file-sink.ts';
import type { Note } from '../store/sync.ts';
import { diskFault, withCopy } from './sinks.ts';
import { lengthNote, PART_SUFFIX, partFolderOf } from './warc-file.ts';
import { newRecordId, RECORD_END, requestHead, responseHead } from './warc-record.ts';

const gzipped = promisify(gzip);

/** A body that went to a sink has a copy at `path`. Its record takes the copy's place, and is never in memory. */
async function streamedRecord(url: string, id: string, reply: CrawlReply, path: string): Promise<Piece> {
  const head = await responseHead(url, id, reply, () => createReadStream(path));
  async function* record(): AsyncGenerator<Buffer> {
    yield head;
    yield* createReadStream(path);
    yield RECORD_END;
  }
  await pipeline(record, createGzip(), createWriteStream(`${path}.gz`));
  await rm(path);
  return { path: `${path}.gz` };
}

/**
 * Archives each exchange. Records go into the worker's own part file as their page is committed, and the commit notes
 * the part's length, so whatever a crash leaves past that length is never used.
 */
export async function withWarc(inner: Wire, file: string): Promise<Wire> {
  const folder = partFolderOf(file);
  const explain = (error: unknown): never => diskFault(error, file);
  await mkdir(folder, { recursive: true }).catch(explain);

  async function send(hop: CrawlHop): Promise<CrawlReply> {
    let copy: string | undefined;
    const sink = withCopy(hop, () => {
      copy = join(folder, randomUUID());
      return new FileSink(copy);
    });
    const reply = await inner.send({ ...hop, sink });
    if (reply.unwanted || hop.purpose === 'probe') return reply;
    const id = newRecordId();
    const response = copy
      ? await streamedRecord(hop.url, id, reply, copy)
      : await gzipped(
          Buffer.concat([await responseHead(hop.url, id, reply, () => [reply.body]), reply.body, RECORD_END]),
        );
    hop.attach(gzipSync(Buffer.concat([await requestHead(hop, id), RECORD_END])), response);
    return reply;
  }

  async function keep(worker: string, pieces: Piece[]): Promise<Note> {
    const part = await open(join(folder, worker + PART_SUFFIX), 'a');
    try {
      for (const piece of pieces) {
        await writeFile(part, 'path' in piece ? createReadStream(piece.path) : piece);
        if ('path' in piece) await rm(piece.path);
      }
      await part.datasync();
      return [lengthNote(worker), String((await part.stat()).size)];
    } finally {
      await part.close();
    }
  }

  return {
    ...inner,
    send: (hop) => send(hop).catch(explain),
    keep: (worker, pieces) => keep(worker, pieces).catch(explain),
  };
}
