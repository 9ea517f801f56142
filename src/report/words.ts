import type { Bottleneck } from './bottleneck.ts';
import { formatCount, formatDuration } from './figures.ts';
import type { HostStatus, WaitReason } from './hosts.ts';
import type { Status } from './status.ts';
import { SILENT_MS, type WorkerStatus } from './workers.ts';

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

const WAIT_TEXTS: Record<WaitReason, (host: HostStatus) => string> = {
  'retry-after': ({ waitMs }) => `Retry-After, ${formatDuration(waitMs)} left`,
  'back-off': ({ waitMs }) => `back-off after errors${waitMs > 0 ? `, ${formatDuration(waitMs)} left` : ''}`,
  slowed: ({ gapMs }) => `429 or 503, slowed to one in ${formatDuration(gapMs)}`,
  'crawl-delay': ({ gapMs }) => `Crawl-delay of ${formatDuration(gapMs)} in robots.txt`,
  delay: ({ gapMs }) => (gapMs > 0 ? `--delay of ${formatDuration(gapMs)}` : '--delay'),
  'host-limit': ({ slots }) => `host limit of ${slots} (--host-concurrency)`,
};

/** Why a host waits, with the flag that changes it. It is empty for a host that does not. */
export function waitText(host: HostStatus): string {
  return host.reason ? WAIT_TEXTS[host.reason](host) : '';
}

/** What is amiss with a worker, if anything. */
export function workerNote({ silentMs, awaitsReader }: WorkerStatus): string {
  if (silentMs >= SILENT_MS) return `silent for ${formatDuration(silentMs)}`;
  return awaitsReader ? 'waits for its reader' : '';
}

/** What holds a crawl back, with the flag that changes it. `brief` leaves out where. */
export function bottleneckText(bottleneck: Bottleneck, brief = false): string {
  switch (bottleneck.cause) {
    case 'concurrency':
      return `limit of ${bottleneck.limit} at once (--concurrency)`;
    case 'reader':
      return 'a slow reader of the records';
    case 'retries':
      return 'retries (--retry-delay, Retry-After)';
    case 'silent-worker':
      return `a worker ${workerNote(bottleneck.worker)} (--lease)${brief ? '' : `: ${bottleneck.worker.id}`}`;
    default: {
      const { host, hosts } = bottleneck;
      const others = hosts > 1 ? ` and ${plural(hosts - 1, 'other host')}` : '';
      return brief ? waitText(host) : `${waitText(host)} on ${host.host}${others}`;
    }
  }
}

/** How a crawl stands in a word or two, and a sentence on what follows from that, which may be empty. */
export function headline({ finished, unattended, queued, bottleneck }: Status): { phase: string; advice: string } {
  if (finished) return { phase: 'Finished', advice: queued > 0 ? 'It has reached --max-pages.' : '' };
  if (unattended) return { phase: 'Not finished', advice: 'No worker is on it. Run the same crawl command to go on.' };
  return { phase: 'Running', advice: bottleneck ? `Held back by: ${bottleneckText(bottleneck)}.` : '' };
}
