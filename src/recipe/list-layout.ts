import { lazy } from '../load.ts';

const csv = lazy<typeof import('csv-parse/sync')>('csv-parse/sync');

const DELIMITERS = ['\t', ';', ',', '|'];
const URL_FIRST = /^"?(https?:\/\/|(localhost|[\p{L}\d-]+(\.[\p{L}\d-]+)+|\[[\da-f:.]+\])(:\d+)?([/?#"\s,;|]|$))/iu;

/** How the lines of a URL list are to be read. */
export interface Layout {
  /** How many lines come before the first row: the header and any title. */
  skipLines: number;
  /** Left out for one URL a line. */
  table?: { delimiter: string; columns: string[]; urlAt: number };
}

export const CSV_OPTIONS = { relax_quotes: true, relax_column_count: true, record_delimiter: '\n' } as const;

export function isComment(text: string): boolean {
  return text.startsWith('#');
}

export function looksLikeUrl(text: string): boolean {
  return URL_FIRST.test(text);
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return (csv().parse(line, { ...CSV_OPTIONS, delimiter })[0] ?? []).map(tidyCell);
  } catch {
    return [];
  }
}

/** Without the padding that people type around a cell, and the quotes that such padding hides from the parser. */
export function tidyCell(cell: string): string {
  const trimmed = cell.trim();
  return trimmed !== cell && /^".*"$/s.test(trimmed) ? trimmed.slice(1, -1).replaceAll('""', '"') : trimmed;
}

/** Every column gets a name of its own, so that none is lost. */
function distinct(cells: string[]): string[] {
  const names = new Set<string>();
  for (const [index, cell] of cells.entries()) {
    let name = cell || `column ${index + 1}`;
    while (names.has(name) || name === '__proto__') name = `${name} ${index + 1}`;
    names.add(name);
  }
  return [...names];
}

function headerIn(line: string, next: string): Layout['table'] | 'alone' {
  if (/^"?urls?"?$/i.test(line.trim())) return 'alone';
  for (const delimiter of DELIMITERS.filter((each) => line.includes(each))) {
    const cells = cellsOf(line, delimiter);
    const urlAt = cells.findIndex((cell) => /^(#\s*)?urls?$/i.test(cell));
    if (urlAt < 0 || (isComment(line) && !next.includes(delimiter))) continue;
    return { delimiter, columns: distinct(cells), urlAt };
  }
  return undefined;
}

/** Whether the rows have cells beside the URL. A comma or semicolon alone proves nothing: URLs hold them too. */
function isTable(rows: string[]): boolean {
  return DELIMITERS.some((delimiter) => {
    const split = rows.filter((row) => row.replace(/[\s,;|]+$/, '').includes(delimiter));
    const hasOtherCell = (row: string): boolean =>
      delimiter === '\t' || !looksLikeUrl(row) || /^"|\s|^(\w+:\/\/)?[^/?#]*[,;|]/.test(row);
    return split.length > rows.length / 2 && split.some(hasOtherCell);
  });
}

/** Tells a CSV from a plain list by its first lines. Throws an `Error` for a table without a `url` column. */
export function findLayout(lines: string[]): Layout {
  const rows = lines.map((line) => line.replace(/\s+#\s.*/s, '').trim()).filter((line) => line && !isComment(line));
  const someUrl = rows.find((row) => row.includes('://')) ?? rows.at(-1) ?? '';
  for (const [index, line] of lines.entries()) {
    if (/^\s*"?https?:\/\//i.test(line)) break;
    const header = /url/i.test(line) ? headerIn(line, someUrl) : undefined;
    if (header) return { skipLines: index + 1, table: header === 'alone' ? undefined : header };
  }
  if (/^[[{<]/.test(rows[0] ?? '') && !looksLikeUrl(rows[0] ?? '')) {
    throw new Error('it is JSON, XML or HTML. Give one URL a line, or a CSV with a url column');
  }
  if (isTable(rows))
    throw new Error("it has several columns, but none named 'url'. Give it a header row with that name");
  return { skipLines: 0 };
}
