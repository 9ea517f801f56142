import { formatBytes, formatCount } from '../report/figures.ts';
import type { Status } from '../report/status.ts';
import { headline, plural, waitText, workerNote } from '../report/words.ts';
import { breakdown } from './summary-text.ts';

type Cell = string | number;

const MOST_HOSTS = 10;

/** Numbers are set to the right, and so are their headings. With no rows there is no table. */
function table(headings: string[], rows: Cell[][]): string[] {
  if (rows.length === 0) return [];
  const texts = [headings, ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'number' ? formatCount(cell) : cell)),
  );
  const widths = headings.map((_, column) => Math.max(...texts.map((row) => row[column]?.length ?? 0)));
  const pad = (text: string, column: number): string =>
    text[typeof rows[0]?.[column] === 'number' ? 'padStart' : 'padEnd'](widths[column] ?? 0);
  return texts.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd());
}

function totalsLines(status: Status, stateFlag: string): string[] {
  const { done, bytes, queued, active, records, failed, skipped } = status;
  const rows: [label: string, count: number, detail?: string | false][] = [
    ['Done', done, `(${formatBytes(bytes)})`],
    ['Active', active],
    ['Queued', queued],
    ['Failed', failed, failed > 0 && `(${breakdown(status.failuresByCode)}); see antcrawl failures${stateFlag}`],
    [
      'Skipped',
      skipped,
      skipped > 0 && `(${breakdown(status.skipsByReason)}); see antcrawl failures --skipped${stateFlag}`,
    ],
    ['Records', records],
  ];
  const cells = rows.map(([label, count, detail]) => [label, count, detail || '']);
  return table(['', '', ''], cells).slice(1);
}

function hostLines({ hosts }: Status): string[] {
  const waiting = hosts.filter(({ reason }) => reason);
  const rows = waiting.slice(0, MOST_HOSTS).map((host) => [host.host, host.queued, waitText(host)]);
  const more = waiting.length > MOST_HOSTS ? ['  and more; see --json'] : [];
  return [...table(['Host', 'Queued', 'Held back by'], rows), ...more];
}

/** A crawl's status for people. `isNamed` says that the other commands need `--state` too. */
export function statusText(status: Status, isNamed: boolean): string {
  const { state, rate, workers, routes } = status;
  const { phase, advice } = headline(status);
  const speed = phase === 'Running' ? `, ${formatCount(rate)} pages/s with ${plural(workers.length, 'worker')}` : '';
  const sections = [
    [`Crawl in ${state}`, `${phase}${speed}. ${advice}`.trimEnd()],
    totalsLines(status, isNamed ? ' --state ...' : ''),
    table(
      ['Route', 'Done', 'Pending', 'Failed', 'Skipped', 'Records'],
      Object.entries(routes).map(([name, it]) => [name, it.done, it.pending, it.failed, it.skipped, it.records]),
    ),
    table(
      ['Worker', 'Pages/s', 'In flight', 'Limit', ''],
      workers.map((worker) => [worker.id, worker.rate, worker.running, worker.concurrency, workerNote(worker)]),
    ),
    hostLines(status),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
