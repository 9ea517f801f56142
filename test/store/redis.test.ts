import { createServer } from 'node:net';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { openStore, type StoreAddress } from '../../src/store/open-store.ts';
import type { Store } from '../../src/store/store.ts';
import { lacks } from '../support/programs.ts';
import { DURABLE, freePorts, meet, startCluster, startLine, startRedis, until } from '../support/redis.ts';
import { listen, upTo } from '../support/site.ts';
import { allRecords, done, failed, job, jobs, joinAs } from './driver.ts';
import { open } from './stores.ts';

const LOST = { code: 'STATE', message: expect.stringContaining('lost') };
const saying = (pattern: RegExp) => ({ code: 'STATE', message: expect.stringMatching(pattern) });
const many = (count: number, prefix = '') => upTo(count).map((index) => job(`${prefix}${index}`));

async function begin(state: string, seeds = jobs('a'), address: Partial<StoreAddress> = {}) {
  const waits: (string | undefined)[] = [];
  const store = await open({ state, name: 'crawl', create: true, onWait: (reason) => waits.push(reason), ...address });
  await store.seed(seeds, []);
  await store.update({ seeded: 'yes' });
  return { store, waits };
}

/** Finishes the crawl, with one record for each job. The jobs named by numbers form a tree of `size`. */
async function work(store: Store, size = 0, between: () => unknown = () => {}) {
  const worker = await joinAs(store);
  for (let reply = await worker.claimAll(); !reply.finished; await between()) {
    const outcomes = reply.jobs.map((each) => {
      const children = [0, 1, 2, 3].map((step) => 3 * Number(each.body) + step).filter((child) => child < size);
      return done(each, { records: [each.body], found: jobs(...children.map(String)) });
    });
    reply = await worker.claimAll({ outcomes, slots: 10 });
  }
  await worker.leave();
  return (await allRecords(store)).map(Number).sort((a, b) => a - b);
}

describe.concurrent('a Redis that cannot be used is refused at the start', () => {
  async function refusal(state: string) {
    const error = await openStore({ state, name: 'crawl', create: true }).catch((error) => error);
    expect(inspect(error, { depth: 9 })).not.toContain('secret');
    return error;
  }

  test('when nothing listens', async () => {
    const [port] = await freePorts(1);
    expect(await refusal(`redis://:secret@127.0.0.1:${port}`)).toMatchObject(saying(RegExp(`:${port}.*ECONNREFUSED`)));
  });

  test.each([
    'redis://:secret/x@127.0.0.1:1',
    'redis://:secret%@127.0.0.1:1',
    'redis://:secret@127.0.0.1:1/x',
    'valkey://:secret@127.0.0.1:1',
  ])('when its URL is %s', async (state) => expect(await refusal(state)).toMatchObject({ code: 'INVALID_OPTIONS' }));
});

test('a Redis older than 7 is refused', async () => {
  const info = 'redis_version:6.2.14\r\n';
  const old = createServer((socket) => socket.on('data', () => socket.write(`$${info.length}\r\n${info}\r\n`)));
  await expect(begin(`redis://127.0.0.1:${await listen(old)}`)).rejects.toMatchObject(saying(/6\.2\.14.*7 or newer/));
});

describe.skipIf(lacks('redis-server'))('one Redis', () => {
  test('is refused for a wrong password, a missing database and a policy that evicts our keys', async () => {
    const redis = await startRedis();
    await expect(begin(`${redis.url}/99`)).rejects.toMatchObject(saying(/DB index/));
    await redis.call('config', 'set', 'maxmemory-policy', 'volatile-lru');
    await begin(redis.url);
    await redis.call('config', 'set', 'maxmemory-policy', 'allkeys-lru');
    await expect(begin(redis.url)).rejects.toMatchObject(saying(/allkeys-lru.*noeviction/));
    await open({ state: redis.url, create: false });
    await redis.call('config', 'set', 'requirepass', 'right');
    await expect(begin(redis.url)).rejects.toMatchObject(saying(/NOAUTH/));
    const error = await begin(redis.url.replace('//', '//:secret@')).catch((error) => error);
    expect(error).toMatchObject(saying(RegExp(`127.0.0.1:${redis.port}.*WRONGPASS`)));
    expect(inspect(error, { depth: 9 })).not.toContain('secret');
  });

  test('serves an ACL user who has only our keys and no dangerous command, in the database that is named', async () => {
    const redis = await startRedis();
    await redis.call('acl', 'setuser', 'ant', 'on', '>p@ss/%', '~antcrawl:*', '+@all', '-@dangerous');
    const { store } = await begin(`redis://ant:p%40ss%2F%25@127.0.0.1:${redis.port}/3`, jobs('0'));
    expect(await work(store, 20)).toEqual(upTo(20));
    expect(store.place).toBe(`${redis.url}/3 under the name "crawl"`);
    expect((await redis.call('info', 'keyspace')).match(/db\d+/g)).toEqual(['db3']);
    await store.discard([]);
  });

  test('needs a name only where it has several crawls, and keeps them apart', async () => {
    const { url: state } = await startRedis();
    await expect(open({ state, create: false })).rejects.toMatchObject(saying(/no crawl/));
    const { store } = await begin(state, many(1), { name: 'a' });
    expect((await open({ state, create: false })).place).toBe(store.place);
    const names = ['', 'a}:queue', 'a*', '%61', '{路}'];
    const others = await Promise.all(names.map((name, index) => begin(state, many(index + 2), { name })));
    await expect(open({ state, create: false })).rejects.toMatchObject(saying(/"a", "a\*".*--name/));
    await store.discard([]);
    for (const [index, other] of others.entries()) expect(await work(other.store)).toEqual(upTo(index + 2));
  });

  test('refuses a crawl of a later format', async () => {
    const redis = await startRedis();
    await begin(redis.url);
    await redis.call('hset', 'antcrawl:{crawl:crawl}:meta', 'format', 2);
    await expect(begin(redis.url)).rejects.toMatchObject(saying(/format 2/));
  });

  test('takes text with half of a surrogate pair', async () => {
    const { store } = await begin((await startRedis()).url, [job('a', { body: '\ud800 \\ud800 \\\udc00 😀' })]);
    expect((await (await joinAs(store)).claimAll()).names).toEqual(['\ufffd \\ud800 \\\ufffd 😀']);
  });

  test('repeats nothing when the first reply to every call is lost', async () => {
    const line = await startLine((await startRedis()).port);
    const { store } = await begin(line.url);
    let calls = 0;
    line.losesReplyTo = (request) => request.includes('evalsha') && calls++ % 2 === 0;
    await store.discard([]);
    await store.seed(jobs('a', 'b'), []);
    const worker = await joinAs(store);
    expect((await worker.sync({ spare: 1 })).names).toEqual(['a', 'b']);
    await worker.sync({ outcomes: [done(job('a'), { records: ['1'] }), failed(job('b'))] });
    expect([await store.retry(), await store.records(0)]).toEqual([1, ['1']]);
    await worker.leave();
    expect(await store.snapshot()).toMatchObject({ counts: { added: 2, done: 1, failed: 0, queued: 1 }, workers: [] });
  });

  test('is waited for while it is down, which costs no worker its lease', async () => {
    const redis = await startRedis({ args: DURABLE });
    const { store, waits } = await begin(redis.url);
    const [first, second] = [await joinAs(store), await joinAs(store, 'second', 1500)];
    await first.sync();
    await second.sync({ spare: 1 });
    await redis.kill();
    const killedAtMs = performance.now();
    const waiting = first.claimAll();
    await until(() => performance.now() - killedAtMs > 1600);
    await redis.start();
    expect((await waiting).names).toEqual([]);
    expect((await second.sync({ outcomes: [done(job('a'))] })).finished).toBe(true);
    expect(waits).toEqual([expect.stringContaining(redis.url), undefined]);
  });

  test('leaves the others time to return when a newcomer is the first to call after a silence', async () => {
    const { store } = await begin((await startRedis()).url);
    const early = await joinAs(store, 'early', 100);
    await early.sync({ spare: 1 });
    await until(async () => (await store.snapshot()).workers[0].silentMs > 300);
    const newcomer = await joinAs(store);
    expect((await newcomer.sync({ spare: 1 })).names).toEqual([]);
    await until(async () => (await newcomer.sync({ spare: 1 })).names.length);
  });

  test('is waited for while its memory is full, and can be read and left meanwhile', async () => {
    const redis = await startRedis();
    const { store, waits } = await begin(redis.url);
    const [worker, leaver] = [await joinAs(store), await joinAs(store)];
    await worker.claimAll();
    await redis.call('config', 'set', 'maxmemory', 1);
    const waiting = worker.claimAll({ outcomes: [done(job('a'), { records: ['1'], found: jobs('b') })] });
    await until(() => waits.length);
    await leaver.leave();
    expect(await (await open({ state: redis.url, create: false })).records(0)).toEqual([]);
    await redis.call('config', 'set', 'maxmemory', 0);
    expect([(await waiting).names, await store.records(0)]).toEqual([['b'], ['1']]);
    expect(waits).toEqual([expect.stringContaining('memory is full'), undefined]);
  });

  test('is waited for while it is a replica', async () => {
    const [redis, [port]] = [await startRedis(), await freePorts(1)];
    const { store, waits } = await begin(redis.url, jobs('0'));
    await redis.call('replicaof', '127.0.0.1', port);
    const working = work(store, 9);
    await until(() => waits.length);
    await redis.call('replicaof', 'no', 'one');
    expect(await working).toEqual(upTo(9));
  });

  test('is waited for no longer once the signal is aborted', async () => {
    const [redis, stop] = [await startRedis(), new AbortController()];
    const { store } = await begin(redis.url, [], { signal: stop.signal });
    stop.abort();
    await store.snapshot();
    redis.signal('SIGSTOP');
    await expect(store.snapshot()).rejects.toMatchObject(saying(/does not answer/));
  });

  test('that comes back older is an error to those who saw more, and can be resumed by others', async () => {
    const redis = await startRedis();
    const { store } = await begin(redis.url, many(3));
    await redis.call('save');
    const worker = await joinAs(store);
    await worker.claimAll();
    await redis.restart();
    await expect(worker.call()).rejects.toMatchObject(LOST);
    expect(await work(await open({ state: redis.url, create: false }))).toEqual(upTo(3));
  });

  test.each(['meta', 'queue', 'seen', 'counts', 'records', 'active', 'held', 'hosts', 'ready'])(
    'whose key %s was deleted is an error',
    async (word) => {
      const redis = await startRedis();
      const { store } = await begin(redis.url, [...many(9), job('b', { host: 'b.test', priority: 1 })]);
      const worker = await joinAs(store);
      await worker.sync({ spare: 1, slots: 1 });
      await worker.sync({ outcomes: [done(job('0'), { records: ['0'], found: jobs('deep'), level: 1 })] });
      expect(await redis.call('del', `antcrawl:{crawl:crawl}:${word}`)).toBe(1);
      await expect(worker.call()).rejects.toMatchObject(LOST);
    },
  );
});

describe.skipIf(lacks('redis-server'))('a Cluster', () => {
  const CORE = 'antcrawl:{crawl:crawl}:meta';

  test('has marks and records on every node, and none of them after a discard', async () => {
    const { nodes } = await startCluster();
    const keys = (pattern: string) => Promise.all(nodes.map((node) => node.call('keys', pattern)));
    const { store } = await begin(nodes[2].url, jobs('0'));
    expect(await work(store, 1000)).toEqual(upTo(1000));
    for (const word of ['seen', 'chunks']) {
      for (const held of await keys(`*shard*:${word}`)) expect(held.length).toBeGreaterThan(0);
    }
    await store.discard([]);
    expect((await keys('*')).flat().sort()).toEqual(['antcrawl:crawls', CORE]);
  });

  test('is refused at the start with the address of a node that cannot be reached', async () => {
    const { url, nodes } = await startCluster();
    await nodes[1].kill();
    await expect(begin(url, [], { signal: AbortSignal.abort() })).rejects.toMatchObject(
      saying(RegExp(`:${nodes[1].port}`)),
    );
  });

  test('with one full node holds up an idle worker too, so that it takes no lease from one that waits', async () => {
    const cluster = await startCluster();
    const { store } = await begin(cluster.url);
    const [busy, idle] = [await joinAs(store, 'busy', 1500), await joinAs(store)];
    await busy.sync({ spare: 1 });
    const core = await cluster.holderOf(CORE);
    const full = cluster.nodes.find((node) => node !== core);
    await full?.call('config', 'set', 'maxmemory', 1);
    const committing = busy.call({ outcomes: [done(job('a'), { found: many(99) })] });
    const idling = until(async () => (await idle.sync()).counts.done);
    await until(async () =>
      (await store.snapshot()).workers.every(({ id, silentMs }) => id !== 'busy' || silentMs > 1700),
    );
    await full?.call('config', 'set', 'maxmemory', 0);
    expect((await committing)?.counts.done).toBe(1);
    await idling;
  });

  test('loses and repeats nothing while its slots move, a node restarts and a replica takes over', async () => {
    const cluster = await startCluster({ args: [...DURABLE, '--repl-diskless-sync-delay', '0'] });
    const { store } = await begin(cluster.url, jobs('0'));
    const seen = `antcrawl:{shard-1}:${(await store.snapshot()).info.id}:seen`;
    const replica = await startRedis({ cluster: true });
    for (const node of cluster.nodes) await meet(replica, node);
    const failOver = async () => {
      const primary = await cluster.holderOf(CORE);
      await until(async () => replica.call('cluster', 'replicate', await primary.call('cluster', 'myid')));
      await until(async () => /master_link_status:up/.test(await replica.call('info', 'replication')));
      for (const node of cluster.nodes) await until(async () => /slave/.test(await node.call('cluster', 'nodes')));
      await replica.call('cluster', 'failover');
      await until(async () => (await replica.call('role'))[0] === 'master');
      await primary.kill();
    };
    const moves = [CORE, seen, CORE, seen].map((key) => () => cluster.moveSlotOf(key));
    const troubles = [...moves, () => cluster.nodes[0].restart(), failOver];
    let [rounds, trouble] = [0, Promise.resolve()];
    const records = await work(store, 1500, async () => {
      if (++rounds % 8 !== 0) return;
      await trouble;
      trouble = troubles.shift()?.() ?? trouble;
    });
    expect([records, troubles]).toEqual([upTo(1500), []]);
  });

  test('never finishes a crawl of which one node came back empty or older', async () => {
    const cluster = await startCluster();
    const seeded = async (name: string) => (await begin(cluster.url, jobs('0'), { name })).store;
    const coreOf = (name: string) => cluster.holderOf(`antcrawl:{crawl:${name}}:meta`);
    const names = upTo(9).map((index) => `crawl-${index}`);
    const stores = await Promise.all(names.map(seeded));
    const [victim] = cluster.nodes;
    const holders = await Promise.all(names.map(coreOf));
    const withCore = holders.indexOf(victim);
    const [finished, running] = upTo(9).filter((index) => holders[index] !== victim);
    // The older core has a batch that is not settled, as a busy one would.
    const early = await joinAs(stores[withCore]);
    await early.claimAll();
    await early.call({ outcomes: [done(job('0'), { found: jobs('1') })] });
    await victim.call('save');

    await early.leave();
    await work(stores[withCore], 1000);
    await work(stores[finished], 1000);
    let rounds = 0;
    const interrupted = work(stores[running], 1000, () => ++rounds === 20 && victim.restart());
    await expect(interrupted).rejects.toMatchObject(LOST);

    await expect(allRecords(stores[finished])).rejects.toMatchObject(LOST);
    for (const index of [withCore, finished, running]) {
      const store = await open({ state: cluster.url, name: names[index], create: true });
      const { finished, workers } = await store.snapshot();
      expect(finished).toBe(false);
      await expect(joinAs(store)).rejects.toMatchObject(LOST);
      await store.discard(workers.map(({ id }) => id));
      await store.seed(jobs('0'), []);
      await store.update({ seeded: 'yes' });
      expect(await work(store, 30)).toEqual(upTo(30));
    }
  });
});
