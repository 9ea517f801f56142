import { stringify } from 'csv-stringify/sync';
import { parseJson, stringifyJson } from '../page/json.ts';
import type { Destination } from './destination.ts';
import type { RecordView } from './record-view.ts';

type Row = Record<string, unknown>;

/** What a spreadsheet would run. A negative number is not. */
const FORMULA = /^(?!-\d+(\.\d+)?$)(\s*[=+\-@＝＋－＠]|[\t\r])/;

function cell(value: unknown): string {
  if (typeof value === 'string') return FORMULA.test(value) ? `'${value}` : value;
  return value === null || value === undefined ? '' : stringifyJson(value);
}

function lines(rows: unknown[][]): string {
  return stringify(
    rows.map((row) => row.map(cell)),
    // Some spreadsheets split at semicolons and tabs, and all drop a row that is an empty line.
    { record_delimiter: 'windows', quoted_match: /[\r\n;\t]/, quoted_empty: rows[0]?.length === 1 || undefined },
  );
}

/** Writes rows under the columns that are known so far. */
class Table {
  readonly columns = new Set<string>();
  /** How many columns the written header has. */
  width: number | undefined;

  learn(records: string[]): Row[] {
    const rows = records.map((record) => parseJson(record) as Row);
    for (const row of rows) for (const key in row) this.columns.add(key);
    return rows;
  }

  format(rows: Row[]): string {
    const columns = [...this.columns];
    const header = this.width === undefined ? `\ufeff${lines([columns])}` : '';
    this.width ??= columns.length;
    return header + lines(rows.map((row) => columns.map((key) => (Object.hasOwn(row, key) ? row[key] : null))));
  }
}

/**
 * The header needs every column, and the last record may bring a new one. So a file is written again if that
 * happens, and a pipe gets nothing until the records have ended.
 */
export async function writeCsv(view: RecordView, destination: Destination): Promise<void> {
  const table = new Table();
  for await (const records of view.read()) {
    const rows = table.learn(records);
    if (destination.rewind) await destination.write(table.format(rows));
  }
  if (table.width === table.columns.size) return;
  await destination.rewind?.();
  table.width = undefined;
  for await (const records of view.reread()) await destination.write(table.format(table.learn(records)));
}
