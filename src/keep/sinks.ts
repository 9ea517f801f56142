import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CrawlHop } from '../engine/crawl-hop.ts';
import { CrawlError, messageOf } from '../errors.ts';
import type { BodySink, ReplyHead } from '../fetch/hop.ts';

/** The hop's `sink`, changed so that a body which it takes also goes to a copy. */
export function withCopy({ sink }: CrawlHop, openCopy: (head: ReplyHead) => BodySink): CrawlHop['sink'] {
  return (head) => {
    const first = sink?.(head);
    if (!first) return undefined;
    const both = [first, openCopy(head)];
    const onBoth = async (action: (each: BodySink) => unknown): Promise<void> =>
      void (await Promise.all(both.map(action)));
    return {
      write: (chunk) => onBoth((each) => each.write(chunk)),
      finish: () => onBoth((each) => each.finish()),
      abort: () => onBoth((each) => each.abort()),
    };
  };
}

/** Throws `error`, as one that ends the crawl if it is the file system's. */
export function diskFault(error: unknown, what: string): never {
  if (!(error as NodeJS.ErrnoException | undefined)?.syscall) throw error;
  const message = `Cannot write ${what}: ${messageOf(error)}. Mend that, and run the same command to resume.`;
  throw new CrawlError('STATE', message, { cause: error });
}

/** Puts a file in place whole or not at all. For a small file, waiting for the thread pool would cost more. */
export function writeWhole(path: string, content: Uint8Array, partFolder: string = dirname(path)): void {
  const part = join(partFolder, `.antcrawl-${randomUUID()}.part`);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(part, content);
    renameSync(part, path);
  } catch (error) {
    rmSync(part, { force: true });
    throw error;
  }
}
