import { LRUCache } from 'lru-cache';
import { CrawlError } from '../../errors.ts';
import type { CrawlSettings } from '../../options/crawl-options.ts';
import { parseRobots, type RobotsRules } from '../../policy/robots.ts';
import type { Store } from '../../store/store.ts';
import type { Note } from '../../store/sync.ts';
import type { CrawlHop } from '../crawl-hop.ts';
import type { Lane } from '../lanes/lane.ts';
import { idOf } from '../task.ts';
import type { Standing, Territory } from '../territory.ts';
import { fetchRobots, robotsSettings } from './robots-file.ts';
import type { SendHop } from './send-hop.ts';

/** What a worker knows about an origin. */
export interface Origin extends Standing {
  robots?: RobotsRules;
  /** Its requests fail with this, untried. */
  fault?: { error: CrawlError; tries: number };
  staleAtMs: number;
}

export interface OriginsOptions {
  store: Store;
  territory: Territory;
  sendHop: SendHop;
  settings: CrawlSettings;
  /** Puts a note into the next commit. */
  note(note: Note): void;
  attach: CrawlHop['attach'];
}

const ROBOTS_KEPT_MS = 86_400_000;
/** A fault is not stored, so `antcrawl retry` and other workers find out for themselves. */
const FAULT_KEPT_MS = 60_000;
const CACHED_RULES = 100_000;
const RULES_AN_ORIGIN_WEIGHS = 10;

/** The error of an origin that was given up, as it concerns one URL there. */
export function faultFor(url: string, { code, message, url: triedUrl, status }: CrawlError): CrawlError {
  const isRobots = triedUrl?.endsWith('/robots.txt');
  const text =
    !triedUrl || triedUrl === url
      ? message
      : isRobots
        ? message.replaceAll(triedUrl, () => url)
        : `${url} was not tried, because its host is down: ${message}`;
  return new CrawlError(code, text, { url, status });
}

/** Finds out, once for each origin, whether the user named it and what its robots.txt says. */
export class Origins {
  readonly #options: OriginsOptions;
  readonly #robotsSettings: CrawlSettings;
  readonly #learning = new Map<string, Promise<Origin | undefined>>();
  readonly #known = new LRUCache<string, Origin>({
    maxSize: CACHED_RULES,
    sizeCalculation: ({ robots }) => Math.min(CACHED_RULES / 2, RULES_AN_ORIGIN_WEIGHS + (robots?.rules.length ?? 0)),
  });

  constructor(options: OriginsOptions) {
    this.#options = options;
    this.#robotsSettings = robotsSettings(options.settings);
  }

  /** A promise if it has to be found out, which gives `undefined` if the job must go back to the queue for that. */
  get(url: URL, lane: Lane): Origin | Promise<Origin | undefined> {
    const { origin } = url;
    const known = this.#known.get(origin);
    if (known && known.staleAtMs > Date.now()) return known;
    let learning = this.#learning.get(origin);
    if (!learning) {
      lane.learning++;
      learning = this.#learn(url, lane).then((learnt) => {
        lane.learning--;
        this.#learning.delete(origin);
        if (learnt) this.#known.set(origin, learnt);
        return learnt;
      });
      this.#learning.set(origin, learning);
    }
    return learning;
  }

  giveUp({ origin }: URL, known: Origin, error: CrawlError): void {
    this.#known.set(origin, { ...known, fault: { error, tries: 0 }, staleAtMs: Date.now() + FAULT_KEPT_MS });
  }

  async #learn(url: URL, lane: Lane): Promise<Origin | undefined> {
    const { store, territory, sendHop, settings, note, attach } = this.#options;
    const key = idOf(`robots ${url.origin}`);
    const isRead = settings.robots || settings.sitemaps;
    const [standing, [stored]] = await Promise.all([territory.standingOf(url), isRead ? store.notes([key]) : []]);
    if (!isRead) return { ...standing, staleAtMs: Number.POSITIVE_INFINITY };

    // The file is kept as it came, because workers may go by different names.
    const [storedUntilMs = 0, base64 = ''] = stored ? (JSON.parse(stored) as [number, string]) : [];
    const withRules = (body: Buffer, staleAtMs: number): Origin => {
      const robots = parseRobots(body, settings.headers['user-agent'] ?? settings.userAgent);
      return { ...standing, robots: settings.robots ? robots : { rules: [], sitemaps: robots.sitemaps }, staleAtMs };
    };
    if (storedUntilMs > Date.now()) return withRules(Buffer.from(base64, 'base64'), storedUntilMs);

    if (!lane.pacer.sole) {
      // Another holder might be fetching it too, or be about to overrun a Crawl-delay.
      lane.pacer.update({ shared: false });
      lane.yield();
      return undefined;
    }
    const answer = await fetchRobots(url.origin, lane, { sendHop, territory, attach, settings: this.#robotsSettings });
    if (answer.kind === 'later') return undefined;
    if (answer.kind === 'fault') {
      const staleAtMs = Date.now() + FAULT_KEPT_MS;
      // An outdated file is a better guide than none.
      if (stored || !settings.robots) return withRules(Buffer.from(base64, 'base64'), staleAtMs);
      return { ...standing, fault: answer, staleAtMs };
    }
    const staleAtMs = Date.now() + ROBOTS_KEPT_MS;
    note([key, JSON.stringify([staleAtMs, answer.body.toString('base64')])]);
    return withRules(answer.body, staleAtMs);
  }
}
