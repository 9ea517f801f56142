import type { Plan } from '../recipe/plan.ts';
import type { Ending, Summary } from '../run/summary.ts';
import { formatBytes, formatCount, formatDuration } from './terminal.ts';

const HEADLINES: Record<Ending, string> = {
  finished: 'Finished',
  'max-pages': 'Reached --max-pages',
  'max-time': 'Reached --max-time',
  stopped: 'Stopped',
};

export function breakdown(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([name, count]) => `${formatCount(count)} ${name}`)
    .join(', ');
}

/** The lines that close a crawl. `output` is where its records are now, if anywhere. */
export function summaryText(summary: Summary, { plain, settings }: Plan, output: string | undefined): string {
  const { ending, done, failed, skipped, queued, rate } = summary;
  const records = summary.records + (plain && ending !== 'stopped' ? failed : 0);
  const state = settings.state === undefined ? '' : ' --state ...';
  const speed = rate > 0 ? `, ${formatCount(rate)} pages/s` : '';
  const rows = [
    ['Pages', `${formatCount(done)} (${formatBytes(summary.bytes)})`],
    ['Records', `${formatCount(records)}${output ? ` in ${output}` : ''}`],
    failed > 0 && ['Failed', `${breakdown(summary.failuresByCode)}; see antcrawl failures${state}`],
    skipped > 0 && ['Skipped', `${breakdown(summary.skipsByReason)}; see antcrawl failures --skipped${state}`],
    queued > 0 && [
      'Queued',
      `${formatCount(queued)}${ending === 'max-pages' ? '' : '; run the same command to go on'}`,
    ],
    ...summary.warnings.map((warning) => ['Warning', warning]),
  ].filter((row) => row !== false);
  const headline = `${HEADLINES[ending]} after ${formatDuration(summary.elapsedMs)}${speed}.`;
  return [headline, ...rows.map(([label = '', text]) => `  ${label.padEnd(8)} ${text}`)].join('\n');
}
