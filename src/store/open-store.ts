import type { Store } from './store.ts';

export interface StoreAddress {
  /** A folder, or a `redis://` or `rediss://` URL. */
  state: string;
  /** Which crawl in a Redis. It may be left out where there is only one. */
  name?: string;
  /** Begin a crawl if there is none. */
  create: boolean;
  /** Called with the reason when a call begins to wait for Redis, and with `undefined` when Redis answers again. */
  onWait?(reason: string | undefined): void;
  /** Once it is aborted, a call that would wait for Redis fails with `STATE`. Calls that Redis answers still work. */
  signal?: AbortSignal;
}

/** The one place that chooses a store. */
export async function openStore({ state, create }: StoreAddress): Promise<Store> {
  const { LmdbStore } = await import('./lmdb/lmdb-store.ts');
  return new LmdbStore(state, { create });
}
