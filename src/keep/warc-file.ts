import { randomUUID } from 'node:crypto';
import { type FileHandle, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { constants, gzipSync, inflateRawSync } from 'node:zlib';
import { isRunning, onThisMachine } from '../engine/identity.ts';
import { idOf } from '../engine/task.ts';
import { CrawlError } from '../errors.ts';
import type { Store } from '../store/store.ts';
import { VERSION } from '../version.ts';
import { diskFault } from './sinks.ts';
import { infoHead, RECORD_END } from './warc-record.ts';

export const PART_SUFFIX = '.warc.gz';
const GZIP_HEAD_BYTES = 10;
const INFO_BYTES = 256 * 1024;

/** Where the workers' parts of a WARC grow. */
export function partFolderOf(file: string): string {
  return `${file}.parts`;
}

/** The key of the note that says how much of a worker's part is committed. */
export function lengthNote(worker: string): string {
  return idOf(`warc ${worker}`);
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

/** The parts that an earlier run of this crawl has put into `file`, or `undefined` for any other file. */
async function partsIn(file: FileHandle, crawlId: string): Promise<string[] | undefined> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(INFO_BYTES), 0, INFO_BYTES, 0);
  try {
    const member = buffer.subarray(GZIP_HEAD_BYTES, bytesRead);
    const info = inflateRawSync(member, { finishFlush: constants.Z_SYNC_FLUSH }).toString();
    return info.includes(`\r\nisPartOf: ${crawlId}\r\n`) ? /^workers: (.*)/m.exec(info)?.[1]?.split(' ') : undefined;
  } catch {
    return undefined;
  }
}

async function assemble(store: Store, file: string, handles: FileHandle[]): Promise<void> {
  const opened = async (path: string): Promise<FileHandle | undefined> => {
    const handle = await open(path).catch(unlessMissing);
    if (handle) handles.push(handle);
    return handle;
  };
  const folder = partFolderOf(file);
  const { info, workers, finished } = await store.snapshot();
  const names = (await readdir(folder).catch(unlessMissing)) ?? [];
  const ids = names.filter((name) => name.endsWith(PART_SUFFIX)).map((name) => name.slice(0, -PART_SUFFIX.length));
  // The last worker here does it.
  if (!finished && onThisMachine(workers).some(({ pid }) => isRunning(pid))) return;
  // The parts before the file: one that another process has removed by then is in the file that it has written.
  const parts = await Promise.all(ids.map((id) => opened(join(folder, id + PART_SUFFIX))));
  const earlier = await opened(file);
  const taken = earlier && (await partsIn(earlier, info.id));
  const lengths = await store.notes(ids.map(lengthNote));

  const sources = earlier && taken ? [{ handle: earlier, bytes: (await earlier.stat()).size }] : [];
  for (const [index, id] of ids.entries()) {
    const [handle, bytes] = [parts[index], Number(lengths[index] ?? 0)];
    if (!handle || bytes === 0 || taken?.includes(id)) continue;
    if ((await handle.stat()).size < bytes) {
      throw new CrawlError('STATE', `The part ${id} in ${folder} has lost records. Begin anew with --fresh.`);
    }
    sources.push({ handle, bytes });
  }
  if (sources.length > (taken ? 1 : 0)) {
    const fields = {
      software: `antcrawl/${VERSION}`,
      format: 'WARC File Format 1.1',
      isPartOf: info.id,
      workers: ids.join(' '),
    };
    const temporary = `${file}.${randomUUID().slice(0, 8)}.part`;
    const whole = await open(temporary, 'ax');
    handles.push(whole);
    await writeFile(whole, gzipSync(Buffer.concat([await infoHead(fields), RECORD_END])));
    for (const { handle, bytes } of sources) {
      await writeFile(
        whole,
        handle.createReadStream({ start: 0, end: bytes - 1, autoClose: false, highWaterMark: 1 << 20 }),
      );
    }
    await whole.datasync();
    await rename(temporary, file);
  }
  await rm(folder, { recursive: true, force: true });
}

/** Joins the committed records of the parts on this machine, and those of this crawl's earlier runs, into `file`. */
export async function assembleWarc(store: Store, file: string): Promise<void> {
  const handles: FileHandle[] = [];
  try {
    await assemble(store, file, handles);
  } catch (error) {
    diskFault(error, file);
  } finally {
    await Promise.all(handles.map((handle) => handle.close()));
  }
}
