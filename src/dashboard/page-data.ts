import type { Failure } from '../engine/reports.ts';
import { formatBytes } from '../report/figures.ts';
import { headline, waitText, workerNote } from '../report/words.ts';
import { shorten } from './latest-records.ts';
import type { Monitor } from './monitor.ts';

const MOST_HOSTS = 12;

/** The page shows a message under its URL, so it need not begin with that. */
function messageUnderUrl({ url, message }: Failure): string {
  return shorten(message.startsWith(`${url} `) ? `It${message.slice(url.length)}` : message);
}

/** What the page shows, as JSON. Its sentences are made here, so that they are those of `status`. */
export function pageData({ sight, problem }: Monitor): string {
  const { status, failures, records, history } = sight;
  return JSON.stringify({
    ...status,
    ...headline(status),
    problem,
    size: formatBytes(status.bytes),
    hosts: status.hosts.slice(0, MOST_HOSTS).map((host) => ({ ...host, note: waitText(host) })),
    moreHosts: status.hosts.length > MOST_HOSTS,
    workers: status.workers.map((worker) => ({ ...worker, note: workerNote(worker) })),
    latestFailures: failures.map((failure) => ({ ...failure, message: messageUnderUrl(failure) })),
    latestRecords: records,
    history,
  });
}
