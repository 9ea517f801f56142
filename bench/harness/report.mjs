import { cpus, release, totalmem } from 'node:os';
import { isOurs } from './contenders.mjs';

/** Three significant digits, or every digit of a large number. */
export function figure(value) {
  if (!Number.isFinite(value)) return '';
  return value.toLocaleString('en-US', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

export const percent = (share) => (Number.isFinite(share) ? `${(share * 100).toFixed(1)}%` : '');
export const times = (ratio) => (Number.isFinite(ratio) ? `${figure(ratio)}×` : '');
export const megabytes = (bytes) => figure(bytes / 2 ** 20);

// A table's columns map each heading to a function of one row and of all rows.
export const TIME = { Runs: ({ runs }) => runs, Seconds: ({ seconds }) => figure(seconds) };
export const MEMORY = { 'Own memory, MB': ({ peakBytes }) => megabytes(peakBytes) };
export const RATE = { Pages: ({ pages }) => figure(pages), ...TIME, 'Pages/s': ({ rate }) => figure(rate) };
export const BESIDE_PEERS = {
  ...RATE,
  ...MEMORY,
  'antcrawl is': (row, rows) => (isOurs(row) ? '' : times(rateOf(rows, 'antcrawl') / row.rate)),
};

export function rateOf(rows, name) {
  return rows.find((row) => row.name === name)?.rate;
}

export function table(columns, rows) {
  if (rows.length === 0) return '';
  const cells = Object.values(columns);
  return [
    ['', ...Object.keys(columns)],
    ['---', ...cells.map(() => '---:')],
    ...rows.map((row) => [row.name, ...cells.map((cell) => cell(row, rows) ?? '')]),
  ]
    .map((line) => `| ${line.join(' | ')} |`)
    .join('\n');
}

export function machine({ scale }) {
  const hardware = `${cpus().length} cores of ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  const trial = scale < 1 ? ` **A trial at ${scale} of the full size: the ratios mean little.**` : '';
  return `${hardware}, Linux ${release()}, Node ${process.version}. Times are medians of whole commands, with the servers on the same cores. Own memory is peak RssAnon.${trial}`;
}
