import type { Redis } from 'ioredis';
import { CrawlError, messageOf } from '../../errors.ts';
import { type Client, primariesOf } from './connect.ts';
import type { Link } from './link.ts';

const OLDEST_VERSION = 7;
/** Enough to even out the nodes, and for the Cluster to grow, while a sync stays a few dozen commands. */
const SHARDS_A_NODE = 8;

/** INFO's fields. A user who may not ask for them learns the version and the mode from HELLO. */
async function factsOf(server: Client): Promise<Map<string, string>> {
  try {
    const lines = (await server.info()).split('\r\n');
    return new Map(lines.map((line) => line.split(':', 2) as [string, string]));
  } catch (error) {
    if (!/^NOPERM|unknown command/.test(messageOf(error))) throw error;
    const hello = (await server.call('HELLO')) as string[];
    const field = (name: string) => String(hello[hello.indexOf(name) + 1]);
    return new Map([
      ['redis_version', field('version')],
      ['cluster_enabled', field('mode') === 'cluster' ? '1' : '0'],
    ]);
  }
}

async function check(server: Redis, writing: boolean): Promise<void> {
  const facts = await factsOf(server);
  const name = `Redis at ${server.options.host}:${server.options.port}`;
  const version = facts.get('redis_version') ?? '';
  if (Number.parseInt(version, 10) < OLDEST_VERSION) {
    throw new CrawlError('STATE', `${name} is version ${version}. antcrawl needs Redis ${OLDEST_VERSION} or newer.`);
  }
  const policy = facts.get('maxmemory_policy');
  // The other policies evict only keys that expire, and ours never do.
  if (writing && policy?.startsWith('allkeys')) {
    throw new CrawlError(
      'STATE',
      `${name} may evict the crawl's keys, because its maxmemory-policy is ${policy}. Set it to noeviction.`,
    );
  }
}

/** Refuses a Redis that cannot keep a crawl, and returns how many shards a new crawl gets there. */
export async function inspect(link: Link, { writing }: { writing: boolean }): Promise<number> {
  const isCluster = (await link.run(factsOf)).get('cluster_enabled') === '1';
  if (isCluster) link.useCluster();
  return link.run(async (client) => {
    const servers = primariesOf(client);
    await Promise.all(servers.map((server) => check(server, writing)));
    return isCluster ? SHARDS_A_NODE * servers.length : 0;
  });
}
