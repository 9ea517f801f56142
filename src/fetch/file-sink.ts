import { type FileHandle, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { BodySink } from './hop.ts';

/** Writes a body beside `path`, and moves it there once it is whole. Missing folders are made. */
export class FileSink implements BodySink {
  readonly #path: string;
  readonly #partPath: string;
  readonly #opening: Promise<FileHandle>;

  /** `mode` is the permissions of the new file, and `partFolder` is where it grows, on the same disk. */
  constructor(path: string, { mode, partFolder = dirname(path) }: { mode?: number; partFolder?: string } = {}) {
    this.#path = path;
    // Not named after the file, whose name may already be as long as a name can be.
    this.#partPath = join(partFolder, `.antcrawl-${Math.random().toString(36).slice(2)}.part`);
    this.#opening = mkdir(dirname(path), { recursive: true }).then(() => open(this.#partPath, 'wx', mode));
    // Whichever call comes next reports a failure.
    this.#opening.catch(() => {});
  }

  async write(chunk: Uint8Array): Promise<void> {
    await (await this.#opening).appendFile(chunk);
  }

  async finish(): Promise<void> {
    try {
      await (await this.#opening).close();
      await rename(this.#partPath, this.#path);
    } catch (error) {
      await this.abort();
      throw error;
    }
  }

  async abort(): Promise<void> {
    const handle = await this.#opening.catch(() => undefined);
    if (!handle) return;
    await handle.close().finally(() => rm(this.#partPath, { force: true }));
  }
}
