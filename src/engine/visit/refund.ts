import { CrawlError } from '../../errors.ts';
import type { Course } from '../../fetch/course.ts';
import type { Reply } from '../../fetch/hop.ts';
import { retryAfterMs } from '../../fetch/next-step.ts';
import { isWaitingOut } from '../../policy/outage.ts';
import { type HostPace, isThrottle, refusalIn } from '../../policy/pace.ts';
import type { Task } from '../task.ts';

/** A request that is still refused after its host has recovered this often is refused for its own sake. */
const MAX_RECOVERIES = 10;

/**
 * The course with a retry given back, if the host's trouble would take it: trouble that its rests may still outlast, or a
 * rate limit that has let other pages through since this request's last attempt. Notes a throttle in `task`.
 */
export function refunded(
  task: Task,
  course: Course,
  result: Reply | CrawlError,
  pace: HostPace,
  { retries }: { retries: number },
): Course {
  const refusal = refusalIn(result);
  if (!refusal) return course;
  const isWaiting = isWaitingOut(pace, refusal, new URL(course.next.url).origin);
  const refund = { ...course, retries: course.retries - 1 };
  if (result instanceof CrawlError || !isThrottle(refusal)) {
    return retries > 0 && isWaiting ? refund : course;
  }
  const { recoveries = 0, answered = false } = pace;
  const earlier = task.throttled;
  const hasRecovered = earlier !== undefined && earlier.recoveries !== recoveries;
  task.throttled = { recoveries, refunds: (earlier?.refunds ?? 0) + Number(hasRecovered) };
  // With no retries at all, it takes one on credit to find that out.
  const isOnCredit = !earlier && retries === 0 && answered;
  // A server that names its wait has been given it.
  const isWaitedOut = isWaiting && !retryAfterMs(result.headers);
  const isOwed = (hasRecovered || isOnCredit || isWaitedOut) && task.throttled.refunds <= MAX_RECOVERIES;
  return isOwed ? refund : course;
}
