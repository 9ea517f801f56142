import type { Element } from 'domhandler';
import { elementsIn, isElement } from '../html/nodes.ts';
import { textOf } from '../text.ts';
import { isHeading, isHidden } from './furniture.ts';

const MAX_COLUMNS = 100;
/** A longer cell, in a table without headers, is a column of the page's layout. */
const MAX_CELL_CHARS = 1000;

const childrenOf = (parent: Element, names: RegExp): Element[] =>
  parent.children.filter((node): node is Element => isElement(node) && names.test(node.name) && !isHidden(node));

/** The cells by row and column. A spanning cell stands in its first place, and leaves the others empty. */
type Grid = (Element | undefined)[][];

const isHeader = ({ name, parent }: Element): boolean =>
  name === 'th' || ((parent as Element).parent as Element).name === 'thead';

function toGrid(rows: Element[][]): Grid | undefined {
  const takenUntilRow: number[] = [];
  const grid: Grid = [];
  for (const [row, cells] of rows.entries()) {
    const places: Grid[number] = [];
    let column = 0;
    for (const cell of cells) {
      while ((takenUntilRow[column] ?? 0) > row) column++;
      if (column >= MAX_COLUMNS) return undefined;
      places[column] = cell;
      const end = Math.min(MAX_COLUMNS, column + Math.max(1, Number.parseInt(cell.attribs.colspan ?? '', 10) || 1));
      while (column < end) takenUntilRow[column++] = row + (Number(cell.attribs.rowspan) || 1);
    }
    grid.push(places);
  }
  return grid;
}

/** The grid of a table of data. There is none for one that lays out a page, or holds what a Markdown cell cannot. */
export function gridOf(table: Element): Grid | undefined {
  if (table.attribs.role === 'presentation') return undefined;
  if (elementsIn(table, (inner) => inner.name === 'table' || inner.name === 'pre' || isHeading(inner), 1)[0])
    return undefined;
  const rows = childrenOf(table, /^t(?:head|body|foot)$/)
    .flatMap((group) => childrenOf(group, /^tr$/))
    .map((row) => childrenOf(row, /^t[dh]$/))
    .filter((cells) => cells.length > 0);
  if (rows.every((cells) => cells.length < 2)) return undefined;
  const cells = rows.flat();
  const hasHeaders = cells.some(({ name }) => name === 'th');
  return hasHeaders || cells.every((cell) => textOf(cell).length <= MAX_CELL_CHARS) ? toGrid(rows) : undefined;
}

export function tableBlock(grid: Grid, write: (cell: Element) => string): string {
  const rows = grid.map((cells) => Array.from(cells, (cell) => (cell ? write(cell).replaceAll('|', '\\|') : '')));
  if (!rows.some((cells) => cells.some(Boolean))) return '';
  const columns = rows.reduce((most, cells) => Math.max(most, cells.length), 0);

  // Markdown has no table without a header, so one that lacks it gets an empty one.
  const header = grid[0]?.every((cell, i) => !cell || isHeader(cell) || !rows[0]?.[i]) ? rows.shift() : [];
  const line = (cells: string[] = []): string =>
    `| ${Array.from({ length: columns }, (_, i) => cells[i] ?? '').join(' | ')} |`;
  return [line(header), line(new Array(columns).fill('---')), ...rows.map(line)].join('\n');
}
