import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { OUTPUT } from './contenders.mjs';

/** Throws unless `counts` has each of the `expected` keys once, and nothing else. */
export function assertEachOnce(what, counts, expected) {
  const wanted = new Set(expected);
  const faults = {
    missing: [...wanted].filter((key) => !counts.has(key)),
    repeated: [...counts.keys()].filter((key) => counts.get(key) > 1),
    unexpected: [...counts.keys()].filter((key) => !wanted.has(key)),
  };
  const found = Object.entries(faults).filter(([, keys]) => keys.length > 0);
  if (found.length === 0) return;
  throw new Error(found.map(([fault, keys]) => `${keys.length} ${what} ${fault}, such as ${keys[0]}`).join('; '));
}

export function count(counts, key) {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

export function linesOf(file) {
  return createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY });
}

/** Throws unless the output has one record for each expected key. `keyOf` checks a record, and may leave it out. */
export async function assertRecords(cwd, expected, keyOf) {
  const counts = new Map();
  for await (const line of linesOf(join(cwd, OUTPUT))) {
    const key = keyOf(JSON.parse(line));
    if (key !== undefined) count(counts, key);
  }
  assertEachOnce('records', counts, expected);
}

/** The usual check of a crawl: every page fetched once, and one right record for each. */
export function exactly(expected, keyOf) {
  return async ({ hits, cwd }) => {
    assertEachOnce('pages', hits, expected);
    await assertRecords(cwd, expected, keyOf);
  };
}

export const range = (length) => Array.from({ length }, (_, index) => index);
