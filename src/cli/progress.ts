import type { Attempt } from '../engine/reports.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import type { Run } from '../run/run.ts';
import { formatCount, type LiveLine } from './terminal.ts';

function attemptText({ worker, method, url, attempt, status, error, tookMs }: Attempt): string {
  return `${worker} ${error ?? status} ${method} ${url} ${Math.round(tookMs)}ms${attempt > 1 ? ` (attempt ${attempt})` : ''}`;
}

/** Tells on stderr how a run is going. */
export function showProgress(run: Run, { quiet, verbose }: CrawlSettings, line: LiveLine): void {
  if (quiet) return;
  run.on('notice', (message) => line.print(message));
  if (verbose) run.on('attempt', (attempt) => line.print(attemptText(attempt)));
  run.on('progress', ({ done, queued, failed }) => {
    line.show(`${formatCount(done)} done, ${formatCount(queued)} queued, ${formatCount(failed)} failed`);
  });
}
