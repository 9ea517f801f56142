import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Store } from '../../src/store/store.ts';
import type { HostReport, Job, Outcome } from '../../src/store/sync.ts';
import { allRecords, done, failed, idOf, job, joinAs } from './driver.ts';
import { describeStores } from './stores.ts';

const SIZE = 60;
const HOST_SLOTS = 3;
const STARTS = [0, 1];

const webs = fc.record({
  pages: fc.array(
    fc.record({
      links: fc.array(fc.nat(SIZE - 1), { minLength: 1, maxLength: 5 }),
      fate: fc.constantFrom('done', 'done', 'done', 'done', 'redirects', 'fails once', 'skipped'),
      host: fc.constantFrom('a.test', 'a.test', 'b.test', 'unshared.test'),
      priority: fc.integer({ min: -1, max: 1 }),
      /** Where it redirects to, which nothing links to. */
      end: fc.nat(3),
    }),
    { minLength: SIZE, maxLength: SIZE },
  ),
  maxDepth: fc.option(fc.integer({ min: 1, max: 4 }), { nil: undefined, freq: 2 }),
  maxPages: fc.integer({ min: 1, max: 25 }),
});
type Web = typeof webs extends fc.Arbitrary<infer Value> ? Value : never;

/** The model: the depth of each page that a crawl reaches. With `failing`, a page that fails once leads nowhere. */
function reach({ pages, maxDepth = SIZE }: Web, failing: boolean) {
  const depths = new Map(STARTS.map((index) => [index, 0]));
  for (const [index, depth] of depths) {
    const { fate, links } = pages[index];
    if (depth === maxDepth || !(fate === 'done' || (fate === 'fails once' && !failing))) continue;
    for (const link of links) if (!depths.has(link)) depths.set(link, depth + 1);
  }
  return depths;
}

type Worker = Awaited<ReturnType<typeof joinAs>> & {
  jobs: Job[];
  slots: Map<string, number>;
  using: Map<string, number>;
};

/** Workers that do at random what an engine may do, and die. */
class Fleet {
  workers: Worker[] = [];
  dead: Worker[] = [];
  failing = true;
  readonly stores: Store[];
  readonly web: Web;
  readonly below: (limit: number) => number;

  constructor(stores: Store[], web: Web, below: (limit: number) => number) {
    this.stores = stores;
    this.web = web;
    this.below = below;
  }

  jobOf(index: number, depth: number) {
    const { host, priority } = this.web.pages[index];
    return job(`${index}`, { host, priority, body: `${index} ${depth}` });
  }

  outcomeOf(job: Job): Outcome {
    const [index, depth] = job.body.split(' ').map(Number);
    const { fate, links, end } = this.web.pages[index];
    const { maxDepth } = this.web;
    if (this.below(8) === 0) return { kind: 'released', job };
    if (this.below(8) === 0) return { kind: 'again', job, afterMs: this.below(2) };
    if (fate === 'skipped') return { kind: 'skipped', job, reason: 'robots', report: job.body };
    if (fate === 'fails once' && this.failing) return failed(job);
    if (fate === 'redirects') {
      return done(job, { records: [`end ${end}`], ended: { id: idOf(`end ${end}`), duplicate: job.body } });
    }
    const found = depth === maxDepth ? [] : links.map((link) => this.jobOf(link, depth + 1));
    return done(job, { records: [job.body], found, level: maxDepth ? depth + 1 : 0 });
  }

  async step(worker: Worker) {
    const outcomes = worker.jobs.splice(0, this.below(5)).map((each) => this.outcomeOf(each));
    const hosts = [...worker.slots].map(([host, slots]): HostReport => {
      // It may go on using slots that were taken from it, until their requests end.
      const using = this.below(Math.max(slots, worker.using.get(host) ?? 0) + 1);
      worker.using.set(host, using);
      return { host, using, jobs: this.below(3), pace: { shared: host !== 'unshared.test', gapMs: 0, data: '' } };
    });
    worker.slots.clear();
    const dead = this.dead.map(({ id }) => id);
    const reply = await worker.call({ outcomes, hosts, dead, spare: this.below(4), slots: 2, hostSlots: HOST_SLOTS });
    if (!reply) throw new Error('A live worker lost its lease');
    for (const { host, slots, jobs } of reply.grants) {
      worker.slots.set(host, slots);
      worker.jobs.push(...jobs);
    }
    expect(hosts.filter(({ host, using }) => using > 0 && !worker.slots.has(host))).toEqual([]);
    return reply.finished;
  }

  assertSafe() {
    const held = this.workers.flatMap(({ jobs }) => jobs.map(({ id }) => id));
    expect(new Set(held).size).toBe(held.length);
    for (const host of ['a.test', 'b.test', 'unshared.test']) {
      const holders = this.workers.filter(({ slots }) => slots.has(host));
      const used = holders.map(({ slots, using }) => Math.max(slots.get(host) ?? 0, using.get(host) ?? 0));
      expect(used.reduce((sum, each) => sum + each, 0)).toBeLessThanOrEqual(HOST_SLOTS);
      if (host === 'unshared.test') expect(holders.length).toBeLessThanOrEqual(1);
    }
  }

  async finish() {
    for (let finished = false; !finished; ) {
      while (this.workers.length < 3) {
        const worker = await joinAs(this.stores[this.below(this.stores.length)]);
        this.workers.push({ ...worker, jobs: [], slots: new Map(), using: new Map() });
      }
      const calling = this.workers.filter(() => this.below(3) > 0);
      finished = (await Promise.all(calling.map((worker) => this.step(worker)))).includes(true);
      this.assertSafe();
      for (const zombie of calling.length > 0 ? this.dead.splice(0) : []) {
        expect(await zombie.call({ outcomes: zombie.jobs.map((each) => this.outcomeOf(each)) })).toBeUndefined();
      }
      if (this.below(8) === 0) this.dead.push(...this.workers.splice(this.below(3), 1));
      else if (this.below(16) === 0) await this.workers.pop()?.leave();
    }
    return (await this.stores[0].snapshot()).counts;
  }

  /** Every page that the model reaches has ended once, and no other. */
  async assertComplete(depths: Map<number, number>, { exactDepths }: { exactDepths: boolean }) {
    const [store] = this.stores;
    const withFate = (...fates: string[]) => [...depths.keys()].filter((at) => fates.includes(this.web.pages[at].fate));
    const named = (text: string) => (exactDepths || text.startsWith('end') ? text : text.split(' ')[0]);
    const ends = new Set(withFate('redirects').map((index) => `end ${this.web.pages[index].end}`));
    const pages = withFate('done', this.failing ? '' : 'fails once').map((index) => `${index} ${depths.get(index)}`);
    expect((await allRecords(store)).map(named).sort()).toEqual([...pages.map(named), ...ends].sort());

    const failures = this.failing ? withFate('fails once').length : 0;
    const skips = withFate('skipped', 'redirects').length - ends.size;
    const logs = await Promise.all([store.log('failed', 0, SIZE), store.log('skipped', 0, SIZE)]);
    expect(logs.map((log) => log.length)).toEqual([failures, skips]);
    const { counts } = await store.snapshot();
    const finished = pages.length + ends.size;
    const expected = { added: depths.size, done: finished, records: finished, failed: failures, skipped: skips };
    for (const [name, count] of Object.entries({ ...expected, queued: 0, held: 0, active: 0 })) {
      expect([name, counts[name] ?? 0]).toEqual([name, count]);
    }
  }
}

describeStores((newPlace) => {
  test('workers that come, go and die end every page once, within the limits', async () => {
    const chance = fc.noShrink(fc.infiniteStream(fc.noBias(fc.nat(2 ** 20))));
    const property = fc.asyncProperty(fc.noBias(webs), chance, async (web, numbers) => {
      const reopen = newPlace();
      const [store, other] = [await reopen(), await reopen()];
      const fleet = new Fleet([store, other], web, (limit) => numbers.next().value % limit);
      await store.seed(
        STARTS.map((index) => fleet.jobOf(index, 0)),
        [],
      );
      await store.update({ seeded: 'yes', maxPages: web.maxPages });
      const { pages: limited = 0 } = await fleet.finish();

      await store.update({ maxPages: undefined });
      const { pages = 0, failed = 0 } = await fleet.finish();
      expect(limited).toBe(Math.min(web.maxPages, pages));
      await fleet.assertComplete(reach(web, true), { exactDepths: web.maxDepth !== undefined });

      // With a depth limit, what a late page leads to depends on the depths that the other pages already have.
      if (web.maxDepth) return;
      expect(await other.retry()).toBe(failed);
      fleet.failing = false;
      await fleet.finish();
      await fleet.assertComplete(reach(web, false), { exactDepths: false });
    });
    await fc.assert(property, { seed: 6, numRuns: 25, endOnFailure: true });
  });
});
