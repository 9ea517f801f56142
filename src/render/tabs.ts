import { availableParallelism } from 'node:os';
import type { Browser } from 'playwright-core';
import type { CrawlHop } from '../engine/crawl-hop.ts';
import { Limiter } from '../fetch/limiter.ts';
import { launch } from './launch.ts';
import { Tab, TabLost } from './tab.ts';
import { until } from './until.ts';

const MAX_TABS = Math.min(16, Math.max(4, 2 * availableParallelism()));
/** A renderer's memory creeps up from page to page. */
const MAX_USES = 100;
/** A tab that takes longer to leave its page is stuck in one of its scripts. */
const CLEAR_LIMIT_MS = 3000;
/** A browser that takes longer to open or close a tab is stuck itself. */
const BROWSER_LIMIT_MS = 30_000;

interface Kept {
  tab: Tab;
  browser: Browser;
  /** A tab serves one origin under one user agent, so that no site meets what another has left in the process. */
  key: string;
  uses: number;
}

/** A worker's browser, and a bounded number of tabs in it. The browser starts when it is needed, also after a crash. */
export class Tabs {
  readonly #limiter = new Limiter({ concurrency: MAX_TABS, hostConcurrency: MAX_TABS, delay: 0 });
  readonly #closing = new AbortController();
  readonly #clearing = new Set<{ key: string; done: Promise<void>; isAwaited: boolean }>();
  #idle: Kept[] = [];
  #busy = 0;
  #browser: Promise<Browser> | undefined;

  /** Lends `work` a clean tab once one is free. Rejects with a `TabLost` if the browser dies. */
  async use<Result>(hop: CrawlHop, work: (tab: Tab) => Promise<Result>): Promise<Result> {
    const { origin, host } = new URL(hop.url);
    const slot = await this.#limiter.take(host, hop.signal);
    let kept: Kept;
    try {
      kept = await this.#take(`${origin} ${hop.settings.userAgent}`, hop);
    } catch (error) {
      slot.release();
      throw error;
    }
    let isSound = false;
    try {
      const result = await work(kept.tab);
      isSound = true;
      return result;
    } finally {
      // The page does not wait for this.
      const clearing = { key: kept.key, done: this.#giveBack(kept, origin, isSound), isAwaited: false };
      this.#clearing.add(clearing);
      clearing.done.then(() => {
        this.#clearing.delete(clearing);
        slot.release();
      });
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(new TabLost());
    const browser = await this.#browser?.catch(() => undefined);
    await browser?.close();
  }

  async #take(key: string, { settings }: CrawlHop): Promise<Kept> {
    const findIdle = (): number => this.#idle.findIndex((kept) => kept.key === key && !kept.tab.lost.aborted);
    // Clearing a tab takes a fraction of the time that opening one does.
    const soonFree = findIdle() < 0 && [...this.#clearing].find((each) => each.key === key && !each.isAwaited);
    if (soonFree) {
      soonFree.isAwaited = true;
      await soonFree.done;
    }
    this.#closing.signal.throwIfAborted();
    this.#busy++;
    const at = findIdle();
    if (at >= 0) return this.#idle.splice(at, 1)[0] as Kept;
    try {
      if (this.#busy + this.#idle.length > MAX_TABS) await this.#discard(this.#idle.shift() as Kept);
      const browser = await this.#running(settings.browser);
      const tab = await this.#require(browser, Tab.open(browser, settings.userAgent));
      return { tab, browser, key, uses: 0 };
    } catch (error) {
      this.#busy--;
      throw error;
    }
  }

  #running(path: string | undefined): Promise<Browser> {
    this.#closing.signal.throwIfAborted();
    this.#browser ??= launch(path).then((browser) => browser.on('disconnected', () => this.#forget(browser)));
    return this.#browser;
  }

  async #forget(browser: Browser): Promise<void> {
    const current = this.#browser;
    this.#idle = this.#idle.filter((kept) => kept.browser !== browser);
    if ((await current?.catch(() => undefined)) === browser && current === this.#browser) this.#browser = undefined;
  }

  /** Awaits what any healthy browser does, and replaces one that fails to. */
  async #require<Result>(browser: Browser, work: Promise<Result>): Promise<Result> {
    try {
      return await until(AbortSignal.timeout(BROWSER_LIMIT_MS), work);
    } catch (cause) {
      if (!this.#closing.signal.aborted) await this.#forget(browser);
      browser.close().catch(() => {});
      throw new TabLost('', { cause });
    }
  }

  async #giveBack(kept: Kept, origin: string, isSound: boolean): Promise<void> {
    const { tab } = kept;
    try {
      if (!isSound || ++kept.uses >= MAX_USES) return await this.#discard(kept);
      await until(AbortSignal.timeout(CLEAR_LIMIT_MS), tab.clear(origin));
      this.#idle.push(kept);
    } catch {
      await this.#discard(kept);
    } finally {
      this.#busy--;
    }
  }

  async #discard({ tab, browser }: Kept): Promise<void> {
    await this.#require(browser, tab.close()).catch(() => {});
  }
}
