import { randomUUID } from 'node:crypto';
import { constants, createWriteStream, existsSync } from 'node:fs';
import { access, type FileHandle, mkdir, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Writable } from 'node:stream';
import { CrawlError, messageOf } from '../errors.ts';
import { printable } from './printable.ts';

/** Where an output's text goes. */
export interface Destination {
  write(text: string): Promise<void>;
  /** Forgets what was written. A pipe cannot. */
  rewind?(): Promise<void>;
  /** Only a `whole` output takes the place of an earlier one. */
  close(whole: boolean): Promise<void>;
}

/** Whether the program that read the output has closed its end, as `head` does. */
export function isClosedPipe(error: unknown): boolean {
  return ['EPIPE', 'ECONNRESET'].includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}

function toStream(stream: Writable & { isTTY?: boolean }, isOwn: boolean): Destination {
  // The write's callback has the error too.
  stream.on('error', () => {});
  return {
    write: (text) =>
      new Promise((resolve, reject) => {
        const safe = stream.isTTY ? printable(text.replaceAll('\r\n', '\n')) : text;
        stream.write(safe, (error) => (error ? reject(error) : resolve()));
      }),
    async close() {
      if (isOwn) await new Promise((resolve) => stream.end(resolve));
    },
  };
}

function temporaryName(path: string): string {
  return `${path}.${randomUUID().slice(0, 8)}.part`;
}

/** A file that grows as `FILE.part`. */
class PartFile implements Destination {
  readonly #path: string;
  readonly #handle: FileHandle;

  constructor(path: string, handle: FileHandle) {
    this.#path = path;
    this.#handle = handle;
  }

  write(text: string): Promise<void> {
    return this.#handle.appendFile(text);
  }

  rewind(): Promise<void> {
    return this.#handle.truncate();
  }

  async close(whole: boolean): Promise<void> {
    const part = `${this.#path}.part`;
    try {
      if (whole) await this.#handle.datasync();
      // Another worker with the same output has a file of its own under that name, from the moment that it starts.
      const [own, named] = await Promise.all([this.#handle.stat(), stat(part).catch(() => undefined)]);
      if (own.ino !== named?.ino) {
        if (whole) await this.#copy(own.mode);
      } else if (whole) await rename(part, this.#path);
      else if (own.size === 0) await rm(part);
    } finally {
      await this.#handle.close();
    }
  }

  async #copy(mode: number): Promise<void> {
    const temporary = temporaryName(this.#path);
    const copy = await open(temporary, 'w', mode);
    await writeFile(copy, this.#handle.createReadStream({ start: 0, autoClose: false }));
    await copy.datasync();
    await copy.close();
    await rename(temporary, this.#path);
  }
}

async function openFile(given: string): Promise<Destination> {
  const existing = existsSync(given) ? await stat(given) : undefined;
  if (existing?.isDirectory()) throw new Error('it is a folder');
  if (existing) await access(given, constants.W_OK);
  if (existing && !existing.isFile()) return toStream(createWriteStream(given), true);
  const path = existing ? await realpath(given) : given;
  await mkdir(dirname(path), { recursive: true });
  // Made under another name, so that two workers which start together cannot end up in one file.
  const temporary = temporaryName(path);
  const handle = await open(temporary, 'ax+', existing?.mode);
  await rename(temporary, `${path}.part`);
  return new PartFile(path, handle);
}

/** Opens a path, or stdout for `-`. Throws `INVALID_OPTIONS`. */
export async function openDestination(output: string): Promise<Destination> {
  if (output === '-' || output === '/dev/stdout') return toStream(process.stdout, false);
  try {
    return await openFile(output);
  } catch (cause) {
    throw new CrawlError('INVALID_OPTIONS', `Cannot write the output ${output}: ${messageOf(cause)}`, { cause });
  }
}
