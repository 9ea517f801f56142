import { describe, onTestFinished } from 'vitest';
import { openStore, type StoreAddress } from '../../src/store/open-store.ts';
import type { Store } from '../../src/store/store.ts';
import { scratch } from '../support/cli.ts';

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
}
