import { mkdirSync } from 'node:fs';
import type { Database, Key, RootDatabase } from 'lmdb';
import { lazy } from '../../load.ts';

const lmdb = lazy<typeof import('lmdb')>('lmdb');

type Table<K extends Key> = Database<string, K>;

/** What a state folder holds. Every value is text: a job's line, JSON, or nothing. */
export interface Tables {
  /** `format`, the crawl's `info` and its `ledger`. */
  meta: Table<string>;
  /** The ids of all jobs so far. */
  seen: Table<string>;
  /** Jobs that are due, by their place: host, priority and arrival. */
  queue: Table<string>;
  /** Jobs that wait, by when they are due. */
  later: Table<[dueAtMs: number, arrival: number]>;
  /** Batches of found jobs whose level has not begun. */
  held: Table<[level: number, arrival: number]>;
  /** Claimed jobs with their arrival, by `WORKER ID`. */
  active: Table<string>;
  hosts: Table<string>;
  /** The hosts that have jobs and room for another holder, by when their turn comes. */
  ready: Table<[atMs: number, host: string]>;
  workers: Table<string>;
  /** By domain. */
  cookies: Table<string>;
  notes: Table<string>;
  /** One chunk of lines for each commit, by the number of its last record. */
  records: Table<number>;
  failed: Table<number>;
  skipped: Table<number>;
}

const NAMES: (keyof Tables)[] = [
  'meta',
  'seen',
  'queue',
  'later',
  'held',
  'active',
  'hosts',
  'ready',
  'workers',
  'cookies',
  'notes',
  'records',
  'failed',
  'skipped',
];

/** Address space, not disk. It is large because a map that grows must be remapped in every process. */
const MAP_BYTES = 2 ** 38;

export function openTables(folder: string): { root: RootDatabase; tables: Tables } {
  // A state holds session cookies.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const root = lmdb().open({
    path: folder,
    noSubdir: false,
    mapSize: MAP_BYTES,
    maxDbs: NAMES.length,
    maxReaders: 1024,
    overlappingSync: false,
  });
  // One transaction, because each would wait for the disk.
  const entries = root.transactionSync(() => NAMES.map((name) => [name, root.openDB({ name, encoding: 'string' })]));
  return { root, tables: Object.fromEntries(entries) };
}

export function readJson<Value, K extends Key = string>(table: Table<K>, key: K): Value | undefined {
  const text = table.get(key);
  return text === undefined ? undefined : JSON.parse(text);
}

/** The range of the keys that begin with `word` and a space. */
export function under(word: string): { start: string; end: string } {
  return { start: `${word} `, end: `${word}!` };
}
