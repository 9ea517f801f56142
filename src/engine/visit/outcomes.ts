import type { CrawlError } from '../../errors.ts';
import { stringifyJson } from '../../page/json.ts';
import { failureRecord } from '../../recipe/record.ts';
import type { Done, Job, Outcome } from '../../store/sync.ts';
import { toJob } from '../job.ts';
import type { FailureReport, SkipReason, SkipReport } from '../reports.ts';
import { isSitemap, type Task } from '../task.ts';

const SKIP_MESSAGES: Record<SkipReason, string> = {
  robots: "The site's robots.txt forbids it. If you have the owner's leave, use --no-robots.",
  scope: 'It redirects out of scope. See --scope and --check-external.',
  excluded: 'It redirects to a URL that --include or --exclude keeps out.',
  duplicate: 'It redirects to a page that another request has.',
  type: 'Its type is not among --types.',
  'repeating-path': 'Its path or query repeats itself, as in a loop of links.',
  'long-url': 'It is longer than servers accept.',
};

/** An overlong URL is named, and not repeated in full. */
const MAX_SKIPPED_URL = 2000;

function whereabouts({ ask, course, referrer, route, role }: Task) {
  const finalUrl = course?.redirects.length ? course.next.url : undefined;
  return { url: ask.url, finalUrl, referrer: referrer ?? null, route, isStart: role === 'start' };
}

export function skipReport(task: Task, reason: SkipReason): string {
  const { url, finalUrl, ...rest } = whereabouts(task);
  const report: SkipReport = {
    url: url.slice(0, MAX_SKIPPED_URL),
    finalUrl: finalUrl?.slice(0, MAX_SKIPPED_URL),
    reason,
    message: SKIP_MESSAGES[reason],
    ...rest,
  };
  return JSON.stringify(report);
}

export function skipped(job: Job, task: Task, reason: SkipReason): Outcome {
  return { kind: 'skipped', job, reason, report: skipReport(task, reason) };
}

export function failed(job: Job, task: Task, { code, message, status }: CrawlError, plain: boolean): Outcome {
  const { url, finalUrl, ...rest } = whereabouts(task);
  const { course, throttled: _throttled, away: _away, ...fresh } = task;
  const attempts = course?.attempts ?? 1;
  const report: FailureReport = { url, finalUrl, error: code, message, status: status ?? null, attempts, ...rest };
  if (plain) {
    const { depth, data } = task;
    const facts = { url: finalUrl ?? url, requestUrl: url, status: report.status, depth, referrer: rest.referrer };
    report.record = stringifyJson(failureRecord({ ...facts, error: code, data }));
  }
  return { kind: 'failed', job: toJob(job.id, fresh), page: !isSitemap(task), code, report: JSON.stringify(report) };
}

export function again(job: Job, task: Task, afterMs: number): Outcome {
  return { kind: 'again', job: toJob(job.id, task, job.crashes), afterMs };
}

export function done(job: Job, details: Partial<Done>): Done {
  return { kind: 'done', job, page: true, records: [], found: [], level: 0, tally: {}, ...details };
}
