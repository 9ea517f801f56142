import { finished } from 'node:stream/promises';
import { lazy } from '../../load.ts';
import type { RequestData } from '../recipe.ts';
import { CSV_OPTIONS, isUrlHeading, looksLikeUrl, type Table, tidyCell, withoutComment } from './layout.ts';
import { MAX_ROW_CHARACTERS } from './lines.ts';

const csv = lazy<typeof import('csv-parse')>('csv-parse');

export interface ListedUrl {
  /** As the list has it, so it may be invalid. */
  url: string;
  data?: RequestData;
  line: number;
}

type Batches = AsyncIterable<string[]>;

/** The rows of a list with one URL a line. */
export async function* plainRows(batches: Batches, linesBefore: number): AsyncGenerator<ListedUrl[]> {
  let line = linesBefore;
  for await (const lines of batches) {
    const rows: ListedUrl[] = [];
    for (const text of lines) {
      line++;
      const url = /[\s"]|^[#,;]/.test(text) ? withoutComment(text).replace(/^"(.*)"$|^[,;]+$/s, '$1') : text;
      if (url !== '' && !isUrlHeading(url)) rows.push({ url, line });
    }
    yield rows;
  }
}

function toRow(given: string[], line: number, { columns, urlAt }: Table): ListedUrl | undefined {
  const cells = given.map(tidyCell);
  const url = cells[urlAt] ?? '';
  // "#1" may be a name, so beside a URL only "# " begins a comment.
  const isComment = cells[0]?.startsWith('#') && (urlAt === 0 || !looksLikeUrl(url) || /^#\s/.test(cells[0]));
  if (isComment || isUrlHeading(url) || cells.every((cell) => cell === '')) return undefined;
  const data: RequestData = {};
  for (let index = 0; index < Math.max(columns.length, cells.length); index++) {
    const [name, cell = ''] = [columns[index], cells[index]];
    if (index !== urlAt && (name || cell)) data[name || `column ${index + 1}`] = cell;
  }
  return { url, data, line };
}

/** Whether a line inside a cell is a whole row, which a stray quote has swallowed. */
function isRow(text: string, { delimiter, columns, urlAt }: Table): boolean {
  const cells = text.split(delimiter);
  return cells.length === columns.length && /^https?:\/\/\S+$/i.test(cells[urlAt] ?? '');
}

/** The rows of a CSV. Throws an `Error` for a quote that is not closed. */
export async function* tableRows(batches: Batches, linesBefore: number, table: Table): AsyncGenerator<ListedUrl[]> {
  const parser = csv().parse({ ...CSV_OPTIONS, delimiter: table.delimiter, max_record_size: MAX_ROW_CHARACTERS });
  const rows: ListedUrl[] = [];
  let line = linesBefore + 1;
  const unclosed = (): Error => new Error(`a quote that opens on line ${line} is not closed`);
  let failed = false;
  const ended = finished(parser).catch(() => {
    failed = true;
  });
  parser.on('data', (cells: string[]) => {
    const inner = cells.flatMap((cell) => (cell.includes('\n') ? cell.split('\n').slice(1) : []));
    failed ||= inner.some((text) => isRow(text, table));
    if (failed) return;
    const row = toRow(cells, line, table);
    if (row) rows.push(row);
    line += 1 + inner.length;
  });
  for await (const lines of batches) {
    const fault = await new Promise((resolve) => parser.write(`${lines.join('\n')}\n`, resolve));
    if (fault || failed) throw unclosed();
    yield rows.splice(0);
  }
  parser.end();
  await ended;
  if (failed) throw unclosed();
  yield rows;
}
