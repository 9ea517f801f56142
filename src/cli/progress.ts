import type { Attempt } from '../engine/reports.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import { readStatus, type Status } from '../report/status.ts';
import type { Run } from '../run/run.ts';
import type { LiveLine } from './live-line.ts';
import { progressText } from './progress-text.ts';
import { SharedTerminal } from './shared-terminal.ts';

const REDRAW_MS = 400;
/** The time between plain lines doubles from the first to the second, so that a log of hours stays short. */
const FIRST_PLAIN_MS = 2000;
const LONGEST_PLAIN_MS = 60_000;

function attemptText({ worker, method, url, attempt, status, error, tookMs }: Attempt): string {
  return `${worker} ${error ?? status} ${method} ${url} ${Math.round(tookMs)}ms${attempt > 1 ? ` (attempt ${attempt})` : ''}`;
}

/** Shows a run's progress until it ends: on a live line, or where there can be none, now and then on a plain one. */
function keepDrawing(run: Run, line: LiveLine, terminal: SharedTerminal): void {
  const startedAtMs = performance.now();
  let shownAtMs = startedAtMs;
  let plainMs = FIRST_PLAIN_MS;
  let isReading = false;
  let isOver = false;

  function draw(status: Status): void {
    if (isOver || status.finished) return;
    shownAtMs = performance.now();
    const elapsedMs = shownAtMs - startedAtMs;
    if (terminal.isFree) line.show(progressText(status, elapsedMs, (process.stderr.columns || 80) - 1));
    else {
      terminal.print(progressText(status, elapsedMs));
      plainMs = Math.min(2 * plainMs, LONGEST_PLAIN_MS);
    }
  }

  const isDue = (): boolean => terminal.isFree || performance.now() - shownAtMs >= plainMs;
  const timer = setInterval(async () => {
    if (isReading || !isDue()) return;
    isReading = true;
    // The run itself reports a state that fails or is away.
    const status = await run.opened.then(({ store }) => readStatus(store)).catch(() => undefined);
    isReading = false;
    if (status && isDue()) draw(status);
  }, REDRAW_MS);

  const end = (): void => {
    isOver = true;
    clearInterval(timer);
    terminal.release();
  };
  run.result.then(end, end);
}

/** Tells on stderr how a run is going. */
export function showProgress(run: Run, { quiet, verbose }: CrawlSettings, line: LiveLine): void {
  if (quiet) return;
  const terminal = new SharedTerminal(line);
  run.on('notice', (message) => terminal.print(message));
  if (verbose) run.on('attempt', (attempt) => terminal.print(attemptText(attempt)));
  keepDrawing(run, line, terminal);
}
