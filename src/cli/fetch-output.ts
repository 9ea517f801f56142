import {
  accessSync,
  constants,
  createReadStream,
  createWriteStream,
  existsSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CrawlError, messageOf } from '../errors.ts';
import { FileSink } from '../fetch/file-sink.ts';
import type { BodySink, ReplyHead } from '../fetch/hop.ts';
import { isText } from '../page/media-type.ts';

const MAX_SAMPLE_BYTES = 4 * 1024 * 1024;

/** The place that `fetch -o` names. Nothing there changes until a fetch has ended in a page. */
export class FetchOutput {
  /** The start of a text body, which shows its encoding. */
  sample: Uint8Array[] = [];
  readonly #path: string;
  readonly #mode: number | undefined;
  /** A device or a pipe cannot be replaced or taken back, so the body waits in this folder until it is whole. */
  readonly #spool: { folder: string; target: string } | undefined;
  #file: FileSink | undefined;

  /** Throws `INVALID_OPTIONS` for a place that cannot be written. */
  static async open(given: string): Promise<FetchOutput> {
    try {
      const isStdout = given === '-' || given === '/dev/stdout';
      const stats = isStdout ? undefined : statSync(given, { throwIfNoEntry: false });
      if (stats?.isDirectory() || given.endsWith('/')) throw new Error('it is a folder; name a file');
      if (isStdout || stats?.isFile() === false) {
        const folder = await mkdtemp(join(tmpdir(), 'antcrawl-'));
        return new FetchOutput(join(folder, 'body'), undefined, { folder, target: isStdout ? '-' : given });
      }
      const path = stats ? realpathSync(given) : resolve(given);
      let folder = dirname(path);
      while (!existsSync(folder)) folder = dirname(folder);
      accessSync(folder, constants.W_OK);
      return new FetchOutput(path, stats?.mode, undefined);
    } catch (cause) {
      throw new CrawlError('INVALID_OPTIONS', `--output: cannot write ${given}: ${messageOf(cause)}`, { cause });
    }
  }

  private constructor(path: string, mode: number | undefined, spool: { folder: string; target: string } | undefined) {
    this.#path = path;
    this.#mode = mode;
    this.#spool = spool;
  }

  /** A whole body may still be retried, as an empty one is, so the end of a download is not yet the end of the file. */
  readonly sink = ({ contentType }: ReplyHead): BodySink => {
    const file = new FileSink(this.#path, { mode: this.#mode });
    let bytes = 0;
    this.#file = file;
    return {
      write: (chunk) => {
        if (bytes < MAX_SAMPLE_BYTES && isText(contentType)) this.sample.push(chunk);
        bytes += chunk.length;
        return file.write(chunk);
      },
      finish: async () => {},
      abort: () => file.abort(),
    };
  };

  /** Drops the body of an earlier hop. */
  async reset(): Promise<void> {
    await this.#file?.abort();
    this.#file = undefined;
    this.sample = [];
  }

  /** `unsunk` is the body of a page that no sink was asked for, such as a redirect that was not followed. */
  async commit(unsunk: Uint8Array): Promise<void> {
    this.#file ??= new FileSink(this.#path, { mode: this.#mode });
    await this.#file.write(unsunk);
    await this.#file.finish();
    this.#file = undefined;
    const target = this.#spool?.target;
    if (target === '-') await pipeline(createReadStream(this.#path), process.stdout, { end: false });
    else if (target) await pipeline(createReadStream(this.#path), createWriteStream(target));
  }

  async close(): Promise<void> {
    await this.reset();
    if (this.#spool) await rm(this.#spool.folder, { recursive: true, force: true });
  }
}
