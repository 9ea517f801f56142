import { describe, expect, test, vi } from 'vitest';
import { isInUse } from '../../src/store/faults.ts';
import type { Job } from '../../src/store/sync.ts';
import { upTo } from '../support/site.ts';
import { allRecords, done, failed, idOf, job, jobs, joinAs, nonZero, SHARED } from './driver.ts';
import { describeStores } from './stores.ts';

const PATIENTLY = { timeout: 20_000, interval: 10 };
const many = (count: number, prefix = '') => upTo(count).map((index) => job(`${prefix}${index}`));

describeStores((newPlace) => {
  async function begin(seeds: Job[]) {
    const reopen = newPlace();
    const store = await reopen();
    await store.seed(seeds, []);
    await store.update({ seeded: 'yes' });
    return { store, reopen, worker: await joinAs(store) };
  }

  describe('the crawl', () => {
    test('is not begun by a reader', async () => {
      await expect(newPlace()(false)).rejects.toMatchObject({
        code: 'STATE',
        message: expect.stringMatching(/no crawl/),
      });
    });

    test('keeps its info, and forgets a key that is set to undefined', async () => {
      const reopen = newPlace();
      const store = await reopen();
      await store.update({ fingerprint: 'f', maxPages: 2 ** 40 + 1, delivered: true });
      await store.update({ delivered: undefined, seeded: 'f' });
      const { id } = (await store.snapshot()).info;
      const { info } = await (await reopen(false)).snapshot();
      expect(info).toEqual({ id, fingerprint: 'f', seeded: 'f', maxPages: 2 ** 40 + 1 });
    });

    test('is one crawl for all that begin it at once', async () => {
      const reopen = newPlace();
      const stores = await Promise.all(upTo(4).map(() => reopen()));
      await Promise.all(stores.map((store) => store.seed(many(50), [])));
      const snapshots = await Promise.all(stores.map((store) => store.snapshot()));
      expect(new Set(snapshots.map(({ info }) => info.id)).size).toBe(1);
      expect(nonZero(snapshots[0].counts)).toEqual({ queued: 50, added: 50, 'added:page': 50 });
    });

    test('is finished once it is seeded and nothing is queued or active', async () => {
      const store = await newPlace()();
      const worker = await joinAs(store);
      expect((await worker.sync()).finished).toBe(false);
      await store.seed(jobs('a'), []);
      await store.update({ seeded: '' });
      expect((await worker.sync()).finished).toBe(false);
      expect((await worker.claimAll()).finished).toBe(false);
      expect((await worker.call({ outcomes: [done(job('a'), { found: jobs('b') })] }))?.finished).toBe(false);
      await worker.claimAll();
      expect((await worker.sync({ outcomes: [done(job('b'), { found: jobs('a') })] })).finished).toBe(true);
      expect((await store.snapshot()).finished).toBe(true);
    });

    test('is discarded whole, and is an error to whoever still has it open', async () => {
      const { store, reopen, worker } = await begin(jobs('a', 'b'));
      const other = await reopen();
      await worker.claimAll();
      await worker.sync({ outcomes: [done(job('a'), { records: ['1'] }), failed(job('b'))], notes: [['n', 'v']] });
      const before = await store.snapshot();
      await other.discard([worker.id]);
      const after = await other.snapshot();
      expect(after).toEqual({ info: { id: expect.any(String) }, counts: {}, finished: false, workers: [] });
      expect(after.info.id).not.toBe(before.info.id);
      expect([await other.records(0), await other.log('failed', 0, 9)]).toEqual([[], []]);
      expect(await other.notes(['n'])).toEqual([undefined]);
      await other.seed(jobs('a'), []);
      expect((await (await joinAs(other)).claimAll()).names).toEqual(['a']);
      for (const use of [() => worker.call(), () => store.snapshot(), () => store.records(0)]) {
        await expect(use()).rejects.toMatchObject({ code: 'STATE' });
      }
    });

    test('is not discarded under a live worker', async () => {
      const { store, worker } = await begin(jobs('a'));
      expect(isInUse(await store.discard([]).catch((error) => error))).toBe(true);
      expect((await worker.claimAll()).names).toEqual(['a']);
      await worker.leave();
      await store.discard([]);
    });
  });

  describe('the queue', () => {
    test('gives a job back as it was given', async () => {
      const odd = job('x', {
        host: '[::1]',
        route: 'a:b {c} 路',
        priority: -7,
        crashes: 1,
        body: '{"\\u0000 é😀\r%s"}',
      });
      const { worker } = await begin([odd]);
      expect((await worker.claimAll()).jobs).toEqual([odd]);
    });

    test('goes by priority, then by arrival', async () => {
      const priorities = [0, -1_000_000, 1, 1_000_000, -1, 0, 10, 1];
      const { worker } = await begin(priorities.map((priority, index) => job(`${index}`, { priority })));
      expect((await worker.claimAll()).names.join('')).toBe('36270541');
    });

    test('keeps the order of arrival for thousands of jobs', async () => {
      const { worker } = await begin(jobs('root'));
      await worker.claimAll();
      await worker.sync({ outcomes: [done(job('root'), { found: many(12_000) })] });
      expect((await worker.claimAll()).names).toEqual(upTo(12_000).map(String));
    });

    test('keeps hosts apart when one name begins another', async () => {
      const { worker } = await begin(['a', 'a.b', 'a-b'].map((host) => job(host, { host })));
      const { grants } = await worker.claimAll();
      expect(grants.map(({ host, jobs }) => [host, jobs.map((each) => each.body)]).sort()).toEqual([
        ['a', ['a']],
        ['a-b', ['a-b']],
        ['a.b', ['a.b']],
      ]);
    });

    test('takes each id once: the first job that has it', async () => {
      const { store, worker } = await begin(jobs('a', 'b', 'a'));
      await worker.claimAll();
      const outcomes = [
        done(job('a'), { found: [...jobs('b', 'c'), job('c', { body: 'second' })] }),
        done(job('b'), { found: [job('c', { body: 'third' }), job('d')] }),
      ];
      await worker.sync({ outcomes });
      await store.seed(jobs('a', 'd'), []);
      const { names, counts } = await worker.claimAll();
      expect([names, counts.added]).toEqual([['c', 'd'], 4]);
    });

    test('puts a released job back in its place, and a repeated one at the back', async () => {
      const { worker } = await begin(jobs('a', 'b', 'c'));
      await worker.claimAll({ slots: 1 });
      const again = { kind: 'again', job: job('a', { body: 'a2' }), afterMs: 0 } as const;
      await worker.sync({ outcomes: [again, { kind: 'released', job: job('b') }] });
      expect((await worker.claimAll()).names).toEqual(['b', 'c', 'a2']);
    });

    test('holds a delayed job until it is due, on the host that it now names', async () => {
      const { worker } = await begin(jobs('a', 'b'));
      await worker.claimAll();
      const outcomes = [
        { kind: 'again', job: job('a'), afterMs: 3_600_000 },
        { kind: 'again', job: job('b', { host: 'b.test' }), afterMs: 20.5 },
      ] as const;
      expect(await worker.sync({ outcomes: [...outcomes] })).toMatchObject({ finished: false, counts: { queued: 2 } });
      await vi.waitFor(async () => expect((await worker.claimAll()).grants[0]?.host).toBe('b.test'), PATIENTLY);
      const { names, nextInMs } = await worker.claimAll();
      expect(names).toEqual([]);
      expect(nextInMs).toBeGreaterThan(3_500_000);
    });

    test('begins a level when the one below is over, and a job keeps its lowest level', async () => {
      const { worker } = await begin(jobs('a', 'b'));
      await worker.claimAll();
      const early = await worker.claimAll({
        outcomes: [done(job('a'), { level: 1, found: [job('c'), job('d', { body: 'deep d' })] })],
      });
      expect([early.names, early.counts.held]).toEqual([[], 2]);
      expect((await worker.claimAll({ outcomes: [done(job('b'), { found: jobs('d') })] })).names).toEqual(['d']);
      const next = await worker.claimAll({ outcomes: [done(job('d'), { level: 2, found: jobs('e') })] });
      expect([next.names, next.counts.held]).toEqual([['c'], 1]);
      expect((await worker.claimAll({ outcomes: [done(job('c'))] })).names).toEqual(['e']);
    });

    test('claims no job that could pass maxPages', async () => {
      const { store, worker } = await begin(many(9));
      await store.update({ maxPages: 2 });
      expect((await worker.claimAll()).names).toEqual(['0', '1']);
      const outcomes = [done(job('0'), { page: false }), failed(job('1'))];
      expect((await worker.claimAll({ outcomes })).names).toEqual(['2']);
      expect(await worker.claimAll({ outcomes: [done(job('2'))] })).toMatchObject({ names: [], finished: true });
      await store.update({ maxPages: undefined });
      expect((await worker.claimAll()).names).toHaveLength(6);
    });
  });

  describe('outcomes', () => {
    test('are counted, also by route, code and reason', async () => {
      const { store, worker } = await begin([job('a', { route: 'r' }), ...jobs('b', 'c')]);
      await worker.claimAll();
      const { counts } = await worker.sync({
        outcomes: [
          done(job('a', { route: 'r' }), { records: ['1', '2'], tally: { bytes: 2 ** 50 + 1, ms: 0.25 } }),
          failed(job('b')),
          { kind: 'skipped', job: job('c'), reason: 'robots', report: 'no\tway' },
        ],
      });
      expect(nonZero(counts)).toEqual({
        ...{ added: 3, 'added:r': 1, 'added:page': 2, done: 1, 'done:r': 1, records: 2, 'records:r': 2, pages: 2 },
        ...{ failed: 1, 'failed:page': 1, 'code:DNS': 1, skipped: 1, 'skipped:page': 1, 'reason:robots': 1 },
        ...{ bytes: 2 ** 50 + 1, ms: 0.25 },
      });
      expect((await store.snapshot()).counts).toEqual(counts);
      expect(await store.log('skipped', 0, 9)).toEqual([{ position: expect.any(Number), report: 'no\tway' }]);
    });

    test('are ignored for a job that the worker does not hold', async () => {
      const { store, worker } = await begin(jobs('a', 'b'));
      const other = await joinAs(store);
      await worker.claimAll();
      const outcome = (name: string) => done(job(name), { records: [name], found: jobs(`${name}2`) });
      await other.sync({ outcomes: [outcome('a')] });
      const { names } = await worker.claimAll({ outcomes: [outcome('x'), outcome('b'), outcome('b')] });
      expect([names, await allRecords(store)]).toEqual([['b2'], ['b']]);
    });

    test('add records to one log that can be read from any place', async () => {
      const { store, worker } = await begin(many(3));
      await worker.claimAll();
      const big = upTo(9000).map((index) => `{"n":${2n ** 60n + BigInt(index)},"text":"é${'x'.repeat(100)}"}`);
      const parts = [['"first"'], big, ['"last"']];
      for (const [index, records] of parts.entries()) {
        await worker.sync({ outcomes: [done(job(`${index}`), { records })] });
      }
      for (const after of [0, 1, 2, 4567, 9001, 9002, 9999]) {
        expect(await allRecords(store, after)).toEqual(parts.flat().slice(after));
      }
    });

    test('of a redirect make a duplicate only where another job owns the end', async () => {
      const { store, worker } = await begin(jobs('a', 'b', 'c', 'd'));
      await worker.claimAll();
      const endsOn = (name: string, end: string, duplicate?: string) =>
        done(job(name), { records: [name], found: jobs(`${name}2`, 'end'), ended: { id: idOf(end), duplicate } });
      const { names, counts } = await worker.claimAll({
        outcomes: [endsOn('a', 'end', 'A'), endsOn('b', 'end', 'B'), endsOn('c', 'a', 'C'), endsOn('d', 'end')],
      });
      expect([names, await allRecords(store)]).toEqual([
        ['a2', 'd2'],
        ['a', 'd'],
      ]);
      expect(counts).toMatchObject({ done: 2, pages: 2, skipped: 2, 'reason:duplicate': 2 });
      expect((await store.log('skipped', 0, 9)).map(({ report }) => report)).toEqual(['B', 'C']);
    });

    test('that failed are logged in order, and undone by retry', async () => {
      const { store, worker } = await begin(many(3));
      await worker.claimAll();
      await worker.sync({ outcomes: [failed(job('0', { crashes: 5 })), failed(job('1'), 'TLS'), failed(job('2'))] });
      const log = await store.log('failed', 0, 9);
      expect(log.map(({ report }) => report)).toEqual(['0', '1', '2']);
      expect(await store.log('failed', log[0].position, 1)).toEqual([log[1]]);
      expect([await store.retry([]), await store.retry(['DNS'])]).toEqual([0, 2]);
      const reply = await worker.claimAll();
      expect(reply).toMatchObject({ jobs: jobs('0', '2'), counts: { failed: 1, pages: 1, 'code:DNS': 0 } });
      await worker.sync({ outcomes: [failed(job('2'))] });
      expect((await store.log('failed', log[2].position, 9)).map(({ report }) => report)).toEqual(['2']);
      expect(await store.retry()).toBe(2);
    });

    test('that failed by the thousand are all retried', async () => {
      const { store, worker } = await begin(many(9000));
      await worker.sync({ outcomes: (await worker.claimAll()).jobs.map((each) => failed(each)) });
      expect([await store.retry(), await store.log('failed', 0, 9)]).toEqual([9000, []]);
      expect((await worker.claimAll()).names).toEqual(upTo(9000).map(String));
    });

    test('bring notes, and cookies for a host and its parent domains', async () => {
      const { store, worker } = await begin([job('a', { host: 'www.a.test' })]);
      await store.seed([], [['seeded', '']]);
      const cookie = (domain: string, id: string, value?: string) => ({ domain, id, value });
      const kept = [cookie('www.a.test', '1', '{"a":"\t/"}'), cookie('a.test', '1 /', '')];
      const cookies = [...kept, cookie('b.test', '1', 'x'), cookie('a.test', '2', 'x')];
      await worker.sync({ cookies, notes: [['robots é', 'a\nb']] });
      const { grants } = await worker.claimAll({ cookies: [cookie('a.test', '2')] });
      expect(grants[0].cookies).toEqual(kept);
      expect(await store.notes(['seeded', 'none', 'robots é'])).toEqual(['', undefined, 'a\nb']);
      expect(await store.notes([])).toEqual([]);
    });
  });

  describe('a host', () => {
    const holding = (using: number, fields = {}) => ({ hosts: [{ host: 'a.test', using, jobs: 0, ...fields }] });

    test('has one holder until its pace is shared, and then its slots are split', async () => {
      const { store, worker } = await begin(many(99));
      const other = await joinAs(store);
      expect((await worker.sync({ spare: 9 })).grants).toMatchObject([{ slots: 4, sole: true, waitMs: 0 }]);
      expect((await other.sync({ spare: 9 })).grants).toEqual([]);
      expect((await worker.sync(holding(4, { pace: SHARED }))).grants).toMatchObject([{ slots: 2 }]);
      expect((await other.sync({ spare: 9 })).grants).toEqual([]);
      expect((await worker.sync(holding(2, { jobs: 3 }))).names).toHaveLength(3);
      expect((await other.sync({ spare: 9 })).grants).toMatchObject([{ slots: 2, sole: false, pace: 'pace' }]);
      expect(await store.hosts(9)).toEqual([{ host: 'a.test', queued: 84, slots: 4, waitMs: 0, pace: 'pace' }]);
    });

    test('rests for everyone, and holds up no other', async () => {
      const { store, worker } = await begin(many(99));
      await worker.sync({ spare: 1 });
      const resting = await worker.sync(holding(1, { jobs: 5, restMs: 3_600_000 }));
      expect([resting.names, resting.grants[0].waitMs > 3_500_000]).toEqual([[], true]);
      await worker.sync(holding(0));
      await store.seed([job('b', { host: 'b.test' })], []);
      const { names, nextInMs } = await (await joinAs(store)).sync({ spare: 9 });
      expect([names, Number(nextInMs) > 3_500_000]).toEqual([['b'], true]);
      expect((await store.hosts(9)).map(({ host }) => host)).toEqual(['b.test', 'a.test']);
    });

    test('that is given up goes behind those that wait', async () => {
      const { store, worker } = await begin(many(99));
      await worker.sync({ spare: 1, slots: 1 });
      await worker.sync({ ...holding(1, { pace: SHARED }), slots: 1 });
      await store.seed([job('b', { host: 'b.test' })], []);
      expect((await worker.sync()).crowded).toBe(true);
      await vi.waitFor(async () => expect((await store.snapshot()).workers[0].silentMs).toBeGreaterThan(1), PATIENTLY);
      expect((await worker.sync({ ...holding(0), spare: 1, slots: 1 })).names).toEqual(['b']);
    });

    test('rests for its gap when its holder dies', async () => {
      const { store, worker } = await begin(many(9));
      await worker.sync({ spare: 1 });
      await worker.sync(holding(1, { pace: { shared: false, gapMs: 3_600_000, data: '' } }));
      const { grants, nextInMs } = await (await joinAs(store)).sync({ spare: 1, dead: [worker.id] });
      expect([grants, Number(nextInMs) > 3_500_000]).toEqual([[], true]);
    });
  });

  describe('a lease', () => {
    test('that runs out is taken over, and its worker can commit nothing', async () => {
      const { store, worker } = await begin(jobs('a'));
      const frozen = await joinAs(store, 'frozen', 50);
      await frozen.sync({ spare: 1 });
      await vi.waitFor(async () => {
        expect((await worker.claimAll()).jobs).toEqual([job('a', { crashes: 1 })]);
      }, PATIENTLY);
      const outcomes = [done(job('a'), { records: ['1'], found: jobs('b') })];
      expect(await frozen.call({ outcomes, notes: [['n', 'v']] })).toBeUndefined();
      await frozen.leave();
      expect([await store.records(0), await store.notes(['n'])]).toEqual([[], [undefined]]);
      expect((await worker.claimAll({ outcomes: [done(job('a'), { found: jobs('b') })] })).names).toEqual(['b']);
    });

    test('that was taken over leaves no mark of a redirect that keeps its job from finishing', async () => {
      const { store, worker } = await begin(jobs('a'));
      const heir = await joinAs(store);
      await worker.claimAll();
      await heir.claimAll({ dead: [worker.id] });
      const outcomes = [done(job('a'), { records: ['1'], ended: { id: idOf('end'), duplicate: 'A' } })];
      await worker.call({ outcomes });
      await heir.sync({ outcomes });
      expect(await store.records(0)).toEqual(['1']);
    });

    test('is given back at no cost to its jobs', async () => {
      const { store, worker } = await begin(many(12));
      await worker.sync({ spare: 4, report: 'busy' });
      const listed = { id: worker.id, machine: 'machine', pid: 1, leaseMs: 60_000, report: 'busy' };
      expect((await store.snapshot()).workers).toEqual([{ ...listed, silentMs: expect.any(Number) }]);
      await worker.leave();
      expect((await store.snapshot()).workers).toEqual([]);
      expect((await (await joinAs(store, worker.id)).claimAll()).jobs).toEqual(many(12));
    });

    test('counts a third crash only against the job that ran alone', async () => {
      const { store, worker } = await begin(jobs('a', 'b'));
      const crashes: number[][] = [];
      for (let last = worker; crashes.length < 5; ) {
        const next = await joinAs(store);
        const reply = await next.claimAll({ dead: [last.id], alone: idOf('b') });
        crashes.push(reply.jobs.sort((x, y) => x.body.localeCompare(y.body)).map((each) => each.crashes));
        last = next;
      }
      expect(crashes.join(' ')).toBe('0,0 1,1 2,2 2,3 2,4');
    });
  });
});
