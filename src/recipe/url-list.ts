import { CrawlError, messageOf } from '../errors.ts';
import { findLayout, looksLikeUrl } from './list/layout.ts';
import { linesOf } from './list/lines.ts';
import { type ListedUrl, plainRows, tableRows } from './list/rows.ts';

const MAX_ROWS_BEFORE_URL = 10_000;

async function* rowsOf(path: string): AsyncGenerator<ListedUrl[]> {
  const batches = linesOf(path);
  try {
    const first: string[] = (await batches.next()).value;
    const { skipLines, table } = findLayout(first);
    const rest = (async function* () {
      yield first.slice(skipLines);
      yield* batches;
    })();
    // Rows are held back until one has a URL, so that the wrong file is refused before its lines become failures.
    let held: ListedUrl[] | undefined = [];
    for await (const rows of table ? tableRows(rest, skipLines, table) : plainRows(rest, skipLines)) {
      const batch: ListedUrl[] = held ? held.concat(rows) : rows;
      held = held && !rows.some(({ url }) => looksLikeUrl(url)) ? batch : undefined;
      if (held && held.length > MAX_ROWS_BEFORE_URL)
        throw new Error(`its first ${MAX_ROWS_BEFORE_URL} rows hold no URL`);
      if (!held && batch.length > 0) yield batch;
    }
    if (held) throw new Error('it holds no URL');
  } finally {
    await batches.return(undefined);
  }
}

/** Streams a list of one URL a line, or a CSV with a `url` column. Throws `INVALID_OPTIONS`, which names `label`. */
export async function* readUrlList(path: string, label: string = path): AsyncIterable<ListedUrl[]> {
  try {
    yield* rowsOf(path);
  } catch (cause) {
    const why = (cause as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such file' : messageOf(cause);
    throw new CrawlError('INVALID_OPTIONS', `The URL list ${label} cannot be read: ${why}.`, { cause });
  }
}
