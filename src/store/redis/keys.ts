/**
 * The keys of a crawl's core, which share one hash tag so that one script can decide over all of them.
 * A script names a key by its last word.
 */
const CORE = [
  // Hashes: the format and the ledger; CrawlInfo; Counts.
  'meta',
  'info',
  'counts',
  // Sorted sets of jobs: those that are due, that wait for a time, and that wait for their level.
  'queue',
  'later',
  'held',
  // Hashes by job id, by host and by session, and the sorted set of hosts that wait for a turn.
  'active',
  'hosts',
  'leases',
  'sessions',
  'ready',
  // Batches of candidates that are not settled yet, and when each is left to another worker.
  'batches',
  'overdue',
  // The ids so far, where the crawl has no shards.
  'seen',
  'cookies',
  'notes',
  // Sorted sets by position.
  'records',
  'failed',
  'skipped',
] as const;

/** The set of all crawls' names. */
export const CRAWLS_KEY = 'antcrawl:crawls';

/** A name is escaped, so that it can neither end the hash tag nor run into the word after it. */
export function coreKey(name: string, word: (typeof CORE)[number] | 'trash'): string {
  return `antcrawl:{crawl:${encodeURIComponent(name)}}:${word}`;
}

export function coreKeys(name: string): string[] {
  return CORE.map((word) => coreKey(name, word));
}

/** One of the two hashes of a shard: marks by id, or records by chunk. */
export type ShardPart = `${number}:${'seen' | 'chunks'}`;

export function shardParts(shards: number): ShardPart[] {
  return Array.from({ length: shards }, (_, shard): ShardPart[] => [`${shard}:seen`, `${shard}:chunks`]).flat();
}

/** The tags are the same for every crawl, and their slots are spread evenly. */
export function shardKey(crawlId: string, part: ShardPart): string {
  const [shard, word] = part.split(':');
  return `antcrawl:{shard-${shard}}:${crawlId}:${word}`;
}
