import { lazy } from '../../load.ts';

const csv = lazy<typeof import('csv-parse/sync')>('csv-parse/sync');

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_LINES = 100;
const URL_FIRST =
  /^"?(https?:\/\/|(localhost|[\p{L}\d-]+(\.[\p{L}\d-]+)+|[\w-]+(?=:\d)|\[[\da-f:.]+\])(:\d+)?([/?#"\s,;|]|$))/iu;
const LIST_HEADING = /^"?(urls?|links?|(web)?sites?|domains?|address(es)?)"?:?$/i;

export const CSV_OPTIONS = { relax_quotes: true, relax_column_count: true, ltrim: true, record_delimiter: '\n' };

export interface Table {
  delimiter: string;
  /** Empty for a column without a name. */
  columns: string[];
  urlAt: number;
}

/** How the lines of a URL list are to be read. */
interface Layout {
  /** How many lines come before the first row: the header and any title. */
  skipLines: number;
  /** Left out for one URL a line. */
  table?: Table;
}

export function looksLikeUrl(text: string): boolean {
  return URL_FIRST.test(text);
}

export function isUrlHeading(cell: string): boolean {
  return /^(#\s*)?urls?$/i.test(cell);
}

/** Without the padding that people type after a cell, and the quotes that such padding hides from the parser. */
export function tidyCell(cell: string): string {
  const trimmed = cell.trim();
  return trimmed !== cell && /^".*"$/s.test(trimmed) ? trimmed.slice(1, -1) : trimmed;
}

/** A line of a plain list without its comment. A `#` with no space before it begins a URL's fragment. */
export function withoutComment(line: string): string {
  return line.replace(/(^|\s)#.*/s, '').trim();
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return (csv().parse(line, { ...CSV_OPTIONS, delimiter })[0] ?? []).map(tidyCell);
  } catch {
    return [];
  }
}

/** A name that is there twice gets its column's number, so that neither column is lost. */
function distinct(cells: string[]): string[] {
  const names = new Set(['__proto__']);
  return cells.map((cell, index) => {
    let name = cell;
    while (name !== '' && names.has(name)) name = `${name} ${index + 1}`;
    names.add(name);
    return name;
  });
}

/** The last header before the first row. An earlier line may look like one: the title "URLs;", or a comment. */
function findHeader(lines: string[], rows: string[]): Layout | undefined {
  let found: Required<Layout> | undefined;
  for (const [index, line] of lines.entries()) {
    if (/^\s*"?https?:\/\//i.test(line)) break;
    if (found && looksLikeUrl(cellsOf(line, found.table.delimiter)[found.table.urlAt] ?? '')) break;
    for (const delimiter of /url/i.test(line) ? DELIMITERS : []) {
      const isComment = line.startsWith('#') && (found || /[,;] /.test(line) || !rows[0]?.includes(delimiter));
      const cells = line.includes(delimiter) && !isComment ? cellsOf(line, delimiter) : [];
      const urlAt = cells.findIndex(isUrlHeading);
      if (urlAt < 0) continue;
      found = { skipLines: index + 1, table: { delimiter, columns: distinct(cells), urlAt } };
      break;
    }
  }
  return found;
}

/** Whether the rows have cells beside the URL. A comma or semicolon alone proves nothing: URLs hold them too. */
function hasColumns(rows: string[], delimiter: string, headings: string[]): boolean {
  const split = rows.filter((row) => row.includes(delimiter) && !/^"[^"]*"$/.test(row));
  const hasOtherCell = (row: string): boolean => !looksLikeUrl(row) || /^"|\s|^(\w+:\/\/)?[^/?#]*[,;|]/.test(row);
  const isHeaded = headings.at(-1)?.includes(delimiter);
  return (isHeaded ? split : split.filter(hasOtherCell)).length > rows.length / 2;
}

/** Tells a CSV from a plain list by its first lines. Throws an `Error` for anything else. */
export function findLayout(firstLines: string[]): Layout {
  const lines = firstLines.slice(0, SAMPLE_LINES);
  const texts = lines.map(withoutComment);
  const filled = texts.filter((text) => /[^\s,;|"]/.test(text));
  const header = findHeader(lines, filled);
  if (header) return header;
  if (/^[[{<]/.test(filled[0] ?? '') && !looksLikeUrl(filled[0] ?? '')) {
    throw new Error('it is JSON, XML or HTML. Give one URL a line, or a CSV with a url column');
  }
  // What stands above the first URL is a title if it is set apart, and else a row that will fail.
  const lead = texts.slice(
    0,
    Math.max(
      0,
      texts.findIndex((text) => looksLikeUrl(text) || text.includes('://')),
    ),
  );
  const skipLines = lead.findLastIndex((text, index) => lines[index]?.trim() === '' || LIST_HEADING.test(text)) + 1;
  const headings = lead.filter((text) => filled.includes(text));
  const rows = filled.slice(headings.length);
  // A spreadsheet pads every row for a column that was once used.
  const padding = [';', ','].find(
    (mark) => rows.length > 1 && rows.every((row) => row.endsWith(mark) && looksLikeUrl(row)),
  );
  if (padding) return { skipLines, table: { delimiter: padding, columns: [''], urlAt: 0 } };
  if (DELIMITERS.some((delimiter) => hasColumns(rows, delimiter, headings))) {
    throw new Error("it has several columns, but none named 'url'. Give it a header row with that name");
  }
  return { skipLines };
}
