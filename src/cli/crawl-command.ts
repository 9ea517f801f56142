import { CrawlError } from '../errors.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import { formatCount } from '../report/figures.ts';
import { logToStderr, surviveStrayRejections } from '../run/route-guard.ts';
import { Run } from '../run/run.ts';
import { INTERRUPTED, onInterrupt } from './interrupt.ts';
import { LiveLine } from './live-line.ts';
import { showProgress } from './progress.ts';
import { summaryText } from './summary-text.ts';

function whereRecordsAre({ output = '-' }: CrawlSettings): string {
  return output === '-' ? 'on stdout' : output ? `in ${output}` : 'in the state; see antcrawl export';
}

/** Runs `antcrawl crawl`, and returns its exit code. */
export async function runCrawl(
  targets: string[],
  flags: Record<string, unknown>,
  { keepsState = true } = {},
): Promise<number> {
  const line = new LiveLine();
  logToStderr();
  const run = new Run(targets, { values: flags, source: 'flag' }, '-');
  let isInterrupted = false;
  const unwatch = onInterrupt(() => {
    isInterrupted = true;
    if (!flags.quiet) line.print('Stopping. Press Ctrl-C again to stop at once; nothing is lost either way.');
    run.stop();
  });
  const watching = run.plan.then((plan) => {
    if (plan.code) surviveStrayRejections();
    showProgress(run, plan.settings, line);
  });
  try {
    const [{ summary, problem, readerLeft }, plan] = await Promise.all([run.result, run.plan, watching]);
    if (readerLeft) return 0;
    if (!plan.settings.quiet) {
      const isWhole = !problem && summary.ending !== 'stopped';
      line.print(summaryText(summary, plan, isWhole ? whereRecordsAre(plan.settings) : undefined, keepsState));
    }
    if (problem) {
      line.print(`antcrawl: ${problem.code ? `${problem.code}: ` : ''}${problem.message}`);
      return 1;
    }
    if (summary.ending === 'stopped') return INTERRUPTED;
    if (!summary.tooManyFailures) return 0;
    line.print(`antcrawl: ${formatCount(summary.failed)} failed, which is more than --max-failures allows.`);
    return 3;
  } catch (error) {
    // Ctrl-C also ends a wait for Redis, which the store can only report as a fault.
    if (!(isInterrupted && error instanceof CrawlError)) throw error;
    line.print(error.message);
    return INTERRUPTED;
  } finally {
    line.clear();
    unwatch();
  }
}
