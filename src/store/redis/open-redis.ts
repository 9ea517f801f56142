import { CrawlError } from '../../errors.ts';
import { noCrawl } from '../faults.ts';
import type { Store, Waiting } from '../store.ts';
import { parseAddress } from './address.ts';
import { Home } from './home.ts';
import { inspect } from './inspect.ts';
import { CRAWLS_KEY, coreKey } from './keys.ts';
import { Link } from './link.ts';
import { RedisStore } from './redis-store.ts';

/** The name of a crawl that was begun without one. */
const DEFAULT_NAME = 'default';

async function onlyName(link: Link, create: boolean): Promise<string> {
  const names = await link.run(async (client) => {
    const listed = await client.smembers(CRAWLS_KEY);
    const existing = await Promise.all(listed.map((name) => client.exists(coreKey(name, 'meta'))));
    return listed.filter((_, index) => existing[index]).sort();
  });
  if (names.length > 1) {
    const list = names.map((name) => JSON.stringify(name)).join(', ');
    throw new CrawlError('STATE', `There are several crawls in ${link.place}: ${list}. Choose one with --name.`);
  }
  if (names.length === 0 && !create) throw noCrawl(link.place);
  return names[0] ?? DEFAULT_NAME;
}

export async function openRedis(
  url: string,
  { name, create, ...waiting }: Waiting & { name?: string; create: boolean },
): Promise<Store> {
  const link = new Link(parseAddress(url), waiting);
  try {
    const shards = await inspect(link, { writing: create });
    const home = new Home(link, name ?? (await onlyName(link, create)), shards);
    link.place += ` under the name ${JSON.stringify(home.name)}`;
    const store = new RedisStore(home, await home.open({ create }));
    link.started();
    return store;
  } catch (error) {
    link.close();
    throw error;
  }
}
