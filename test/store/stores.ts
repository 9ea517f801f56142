import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import { openStore, type StoreAddress } from '../../src/store/open-store.ts';
import type { Store } from '../../src/store/store.ts';
import { scratch } from '../support/cli.ts';
import { lacks } from '../support/programs.ts';
import { startCluster, startRedis } from '../support/redis.ts';

/** Opens a store until the test ends. */
export async function open(address: StoreAddress) {
  const store = await openStore(address);
  onTestFinished(() => store.close());
  return store;
}

/** Makes a place for a new crawl, and returns what opens it. */
export type NewPlace = () => (create?: boolean) => Promise<Store>;

/** Runs a suite on every kind of store. */
export function describeStores(suite: (newPlace: NewPlace) => void) {
  describe('on LMDB', () => {
    suite(() => {
      const state = scratch();
      return (create = true) => open({ state, create });
    });
  });

  for (const [kind, start] of [
    ['Redis', startRedis],
    ['a Cluster', startCluster],
  ] as const) {
    describe.skipIf(lacks('redis-server'))(`on ${kind}`, () => {
      const cleanups: (() => unknown)[] = [];
      let state: string;
      beforeAll(async () => {
        state = (await start({ onEnd: (cleanup) => cleanups.push(cleanup) })).url;
      });
      afterAll(() => Promise.all(cleanups.map((cleanup) => cleanup())));
      suite(() => {
        const name = randomUUID();
        return (create = true) => open({ state, name, create });
      });
    });
  }
}
