import { CrawlError } from '../../errors.ts';
import { CookieJar } from '../../fetch/auth/cookie-jar.ts';
import { isRevisit } from '../../fetch/course.ts';
import type { BodySink } from '../../fetch/hop.ts';
import { begin, isRetriedStatus, nextStep } from '../../fetch/next-step.ts';
import type { CrawlSettings } from '../../options/crawl-options.ts';
import { askedPauseMs } from '../../policy/pace.ts';
import { ROBOTS_LIMIT_BYTES } from '../../policy/robots.ts';
import type { CrawlHop } from '../crawl-hop.ts';
import type { Lane } from '../lanes/lane.ts';
import type { Territory } from '../territory.ts';
import type { SendHop } from './send-hop.ts';

/** With `later`, the lane's pace says when to ask again. */
export type RobotsAnswer =
  { kind: 'body'; body: Buffer } | { kind: 'later' } | { kind: 'fault'; error: CrawlError; tries: number };

interface Means extends Pick<CrawlHop, 'attach' | 'settings'> {
  sendHop: SendHop;
  territory: Territory;
}

/** Takes as much of a robots.txt as is read, and ends the download there. Only a 2xx body comes here. */
class FileStart implements BodySink {
  readonly #chunks: Uint8Array[] = [];
  #receivedBytes = 0;

  /** One byte past the limit tells the parser that the last line was cut. */
  get bytes(): Buffer {
    return Buffer.concat(this.#chunks, Math.min(this.#receivedBytes, ROBOTS_LIMIT_BYTES + 1));
  }

  get isFull(): boolean {
    return this.#receivedBytes > ROBOTS_LIMIT_BYTES;
  }

  async write(chunk: Uint8Array): Promise<void> {
    this.#chunks.push(chunk);
    this.#receivedBytes += chunk.length;
    if (this.isFull) throw new CrawlError('TOO_LARGE', 'The rest of this robots.txt is not read.');
  }

  async finish(): Promise<void> {}

  async abort(): Promise<void> {}
}

/** A site's robots.txt is not held to the limits that the user set for its pages. RFC 9309 asks for five redirects. */
export function robotsSettings(settings: CrawlSettings): CrawlSettings {
  return { ...settings, maxSize: undefined, maxRedirects: 10, retryEmpty: 0, retryStatus: [], limitRate: undefined };
}

/** A fault on the way to the site is reported as itself. Only a site that is there has a robots.txt to blame. */
function faultOf(error: CrawlError, origin: string, redirected: boolean): CrawlError {
  if (!error.sent && !redirected) return error;
  const message = `The robots.txt of ${origin} cannot be read, so nothing there may be fetched. ${error.message} Try again later, or use --no-robots.`;
  return new CrawlError('ROBOTS_UNREACHABLE', message, { cause: error });
}

/** Makes one try at an origin's robots.txt. The tries so far are counted in the host's pace. */
export async function fetchRobots(
  origin: string,
  lane: Lane,
  { sendHop, territory: { standingOf }, attach, settings }: Means,
): Promise<RobotsAnswer> {
  const { pacer } = lane;
  const ask = { url: `${origin}/robots.txt`, method: 'GET' };
  const { [origin]: retries = 0, ...otherTries } = pacer.pace.robotsTries ?? {};
  const cookies = new CookieJar();
  for (let course = { ...begin(ask), retries }; ; ) {
    const redirected = course.redirects.length > 0;
    const start = new FileStart();
    const standing = await standingOf(new URL(course.next.url));
    if (!(await pacer.start(redirected ? Number.POSITIVE_INFINITY : 0))) return { kind: 'later' };
    const hop = {
      ...course.next,
      ...standing,
      settings,
      cookies,
      attempt: retries + 1,
      isRepeat: retries > 0 || isRevisit(course),
      standingOf,
      attach,
    };
    const { result } = await sendHop(lane, { ...hop, purpose: 'robots', sink: () => start });
    if (start.isFull) return { kind: 'body', body: start.bytes };
    const step = nextStep(ask, course, result, settings);
    if (step.kind === 'redirect') {
      course = step.course;
      continue;
    }
    const reply = result instanceof CrawlError ? undefined : result;
    const isBusy = reply !== undefined && isRetriedStatus(reply.status, settings);
    if (step.kind === 'retry') {
      const askedMs = askedPauseMs(reply, settings);
      pacer.update({ robotsTries: { ...pacer.pace.robotsTries, [origin]: retries + 1 } });
      pacer.rest(Math.max(step.delayMs, askedMs), askedMs > step.delayMs ? 'retry-after' : 'back-off');
      return { kind: 'later' };
    }
    if (retries > 0) pacer.update({ robotsTries: Object.keys(otherTries).length > 0 ? otherTries : undefined });
    if (step.kind === 'page' || (reply && !isBusy)) return { kind: 'body', body: start.bytes };
    return { kind: 'fault', error: faultOf(step.error, origin, redirected), tries: retries + 1 };
  }
}
