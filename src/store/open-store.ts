import { CrawlError } from '../errors.ts';
import type { Store, Waiting } from './store.ts';

export interface StoreAddress extends Waiting {
  /** A folder, or a `redis://` or `rediss://` URL. */
  state: string;
  /** Which crawl in a Redis. It may be left out where there is only one. */
  name?: string;
  /** Begin a crawl if there is none. */
  create: boolean;
}

/** The one place that chooses a store. */
export async function openStore({ state, ...options }: StoreAddress): Promise<Store> {
  if (/^rediss?:\/\//i.test(state)) return (await import('./redis/open-redis.ts')).openRedis(state, options);
  if (/^\w{2,}:\/\//.test(state)) {
    throw new CrawlError('INVALID_OPTIONS', 'A state is a folder, or a URL that begins with redis:// or rediss://.');
  }
  const { LmdbStore } = await import('./lmdb/lmdb-store.ts');
  return new LmdbStore(state, options);
}
