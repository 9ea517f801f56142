import type { FailureReport, SkipReport } from '../engine/reports.ts';
import type { ErrorCode } from '../errors.ts';
import type { Plan } from '../recipe/plan.ts';
import { type Totals, totalsOf } from '../report/totals.ts';
import type { Snapshot, Store } from '../store/store.ts';

/** Why a run ended. After `max-time` or `stopped`, the same crawl goes on where it left off. */
export type Ending = 'finished' | 'max-pages' | 'max-time' | 'stopped';

/** Why a crawl could not do its job. */
export interface Problem {
  /** None where the start URL was skipped, and did not fail. */
  code?: ErrorCode;
  message: string;
}

/** How a run of a crawl ended. The totals are those of the whole crawl. */
export interface Summary extends Totals {
  ending: Ending;
  /** More requests have failed than `maxFailures` allows. */
  tooManyFailures: boolean;
  /** Selectors that never matched, and the like. */
  warnings: string[];
  /** Where the state is, without any password. */
  state: string;
  /** The time of this run. */
  elapsedMs: number;
  /** Requests that ended in a second, during this run. */
  rate: number;
}

const LOG_PAGE = 100;

async function firstOfStart<Report extends { isStart: boolean }>(store: Store, kind: 'failed' | 'skipped') {
  const reports = (await store.log(kind, 0, LOG_PAGE)).map(({ report }): Report => JSON.parse(report));
  return reports.find(({ isStart }) => isStart);
}

async function whyNoPage(store: Store): Promise<Problem> {
  const failure = await firstOfStart<FailureReport>(store, 'failed');
  if (failure) return { code: failure.error, message: `No start URL gave a page. ${failure.message}` };
  const skip = await firstOfStart<SkipReport>(store, 'skipped');
  if (skip) return { message: `No start URL gave a page. ${skip.finalUrl ?? skip.url} was skipped. ${skip.message}` };
  return { code: 'TIMEOUT', message: 'No start URL gave a page before the crawl reached its limit.' };
}

function endedIn({ counts }: Snapshot): number {
  return (counts.done ?? 0) + (counts.failed ?? 0) + (counts.skipped ?? 0);
}

export async function summarise(
  plan: Plan,
  store: Store,
  run: { before: Snapshot; elapsedMs: number; cut: 'max-time' | 'stopped' | undefined },
): Promise<{ summary: Summary; problem?: Problem }> {
  const after = await store.snapshot();
  const totals = totalsOf(after.counts);
  const limit = plan.settings.maxFailures;
  const mostFailures =
    limit && ('count' in limit ? limit.count : ((totals.done + totals.failed) * limit.percent) / 100);
  const { warnings, nothingMatched } = plan.review(after.counts);
  const ending =
    run.cut === 'stopped' || !after.finished ? (run.cut ?? 'stopped') : totals.queued > 0 ? 'max-pages' : 'finished';
  const summary: Summary = {
    ending,
    ...totals,
    tooManyFailures: mostFailures !== undefined && totals.failed > mostFailures,
    warnings: after.counts.started ? warnings : [],
    state: store.place,
    elapsedMs: run.elapsedMs,
    rate: (1000 * (endedIn(after) - endedIn(run.before))) / run.elapsedMs,
  };
  if (ending === 'stopped') return { summary };
  if (!after.counts.started) return { summary, problem: await whyNoPage(store) };
  if (!nothingMatched) return { summary };
  const message = `The crawl extracted nothing. ${warnings.join(' ')}`;
  return { summary: { ...summary, warnings: [] }, problem: { code: 'ROUTE', message } };
}
