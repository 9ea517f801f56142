import { createReadStream } from 'node:fs';
import { CrawlError, messageOf } from '../errors.ts';
import { lazy } from '../load.ts';
import { CSV_OPTIONS, findLayout, isComment, type Layout, looksLikeUrl, tidyCell } from './list-layout.ts';
import type { RequestData } from './recipe.ts';

const encoding = lazy<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');
const csv = lazy<typeof import('csv-parse/sync')>('csv-parse/sync');

const MAX_ROW_CHARACTERS = 1024 * 1024;

export interface ListedUrl {
  /** As the list has it, so it may be invalid. */
  url: string;
  data?: RequestData;
  line: number;
}

/** The file's lines in batches: UTF-8, or UTF-16 with a BOM. */
async function* linesOf(path: string): AsyncGenerator<string[]> {
  const { getBOMEncoding, TextDecoder } = encoding();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = '';
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8', { fatal: true });
    let text: string | undefined;
    try {
      text = rest + decoder.decode(chunk, { stream: true });
    } catch {}
    if (text === undefined || text.includes('\0')) {
      throw new Error('it is a spreadsheet, or text that is not Unicode. Save it as "CSV UTF-8"');
    }
    // A carriage return at the very end may be half of a line break.
    const lines = text.split(/\r\n|\r(?!$)|\n/);
    rest = lines.pop() ?? '';
    if (rest.length > MAX_ROW_CHARACTERS) throw new Error('it has a line of more than a million characters');
    if (lines.length > 0) yield lines;
  }
  yield [rest];
}

/** Takes each line in turn, and gives the row that it completes. */
interface RowReader {
  read(text: string, line: number): ListedUrl | undefined;
  end?(): void;
}

const plainReader: RowReader = {
  read(text, line) {
    const trimmed = text.trim();
    if (trimmed === '' || isComment(trimmed)) return undefined;
    if (!/[\s"]|^[,;]+$/.test(trimmed)) return { url: trimmed, line };
    const url = trimmed
      .replace(/\s#(\s.*)?$/s, '')
      .trim()
      .replace(/^"(.*)"$|^[,;]+$/s, '$1');
    return url === '' ? undefined : { url, line };
  },
};

function tableReader({ delimiter, columns, urlAt }: NonNullable<Layout['table']>): RowReader {
  const closedCell = `"(?:[^"]|"")*"(?!")[^${delimiter}]*|(?!")[^${delimiter}]*`;
  const complete = new RegExp(`^(?:${closedCell})(?:[${delimiter}](?:${closedCell}))*$`);
  let open: { text: string; line: number } | undefined;
  const end = (): void => {
    if (open) throw new Error(`the quote that opens on line ${open.line} is never closed`);
  };
  return {
    end,
    read(given, at) {
      if (!open && /^\s*#(\s|https?:|$)/.test(given)) return undefined;
      const text = open ? `${open.text}\n${given}` : given;
      const line = open?.line ?? at;
      if (text.length > MAX_ROW_CHARACTERS) end();
      const quoted = given.includes('"');
      open = (quoted ? complete.test(text) : !open) ? undefined : { text, line };
      if (open) return undefined;
      const cells = (quoted ? (csv().parse(text, { ...CSV_OPTIONS, delimiter })[0] ?? []) : text.split(delimiter)).map(
        tidyCell,
      );
      const url = cells[urlAt] ?? '';
      if (url === '' && (isComment(text) || cells.every((cell) => cell === ''))) return undefined;
      const data: RequestData = {};
      for (let index = 0; index < Math.max(columns.length, cells.length); index++) {
        if (index !== urlAt) data[columns[index] ?? `column ${index + 1}`] = cells[index] ?? '';
      }
      return { url, data, line };
    },
  };
}

/** Streams a list of one URL a line, or a CSV with a `url` column. Throws `INVALID_OPTIONS`. */
export async function* readUrlList(path: string): AsyncIterable<ListedUrl[]> {
  let layout: Layout | undefined;
  let reader = plainReader;
  let line = 0;
  let hasUrl = false;
  try {
    for await (const lines of linesOf(path)) {
      if (!layout) {
        layout = findLayout(lines);
        if (layout.table) reader = tableReader(layout.table);
      }
      const rows: ListedUrl[] = [];
      for (const text of lines) {
        const row = ++line > layout.skipLines ? reader.read(text, line) : undefined;
        if (row) rows.push(row);
      }
      hasUrl ||= rows.some(({ url }) => looksLikeUrl(url));
      if (rows.length > 0) yield rows;
    }
    reader.end?.();
    if (!hasUrl) throw new Error('it holds no URL');
  } catch (cause) {
    const why = (cause as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such file' : messageOf(cause);
    throw new CrawlError('INVALID_OPTIONS', `The URL list ${path} cannot be read: ${why}.`, { cause });
  }
}
