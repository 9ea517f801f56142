import type { Plan } from '../recipe/plan.ts';
import { formatBytes, formatCount, formatDuration } from '../report/figures.ts';
import type { Ending, Summary } from '../run/summary.ts';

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

/** The flags that lead another command to this crawl. A Redis address may hold a password, and is not repeated. */
function stateFlags({ state, name }: Plan['settings']): string {
  if (state === undefined) return '';
  return state.includes('://') ? ` --state redis://...${name ? ` --name ${name}` : ''}` : ` --state ${state}`;
}

/** The lines that close a crawl. `output` is where its records are now. Only a state that `isKept` is pointed to. */
export function summaryText(
  summary: Summary,
  { plain, settings }: Plan,
  output: string | undefined,
  isKept: boolean,
): string {
  const { ending, done, failed, skipped, queued, rate } = summary;
  const records = summary.records + (plain && ending !== 'stopped' ? failed : 0);
  const see = (command: string): string => (isKept ? `; see antcrawl ${command}${stateFlags(settings)}` : '');
  const goOn = isKept && ending !== 'max-pages' ? '; run the same command to go on' : '';
  const speed = rate > 0 ? `, ${formatCount(rate)} pages/s` : '';
  const rows = [
    ['Pages', `${formatCount(done)} (${formatBytes(summary.bytes)})`],
    ['Records', `${formatCount(records)}${output ? ` ${output}` : ''}`],
    failed > 0 && ['Failed', breakdown(summary.failuresByCode) + see('failures')],
    skipped > 0 && ['Skipped', breakdown(summary.skipsByReason) + see('failures --skipped')],
    queued > 0 && ['Queued', formatCount(queued) + goOn],
    ...summary.warnings.map((warning) => ['Warning', warning]),
  ].filter((row) => row !== false);
  const headline = `${HEADLINES[ending]} after ${formatDuration(summary.elapsedMs)}${speed}.`;
  return [headline, ...rows.map(([label = '', text]) => `  ${label.padEnd(8)} ${text}`)].join('\n');
}
