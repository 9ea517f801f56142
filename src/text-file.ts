import { readFileSync } from 'node:fs';
import { lazy } from './load.ts';

const encoding = lazy<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');

/** The text of a file that a user gives us: UTF-8, or UTF-16 with a BOM. */
export function readTextFile(path: string): string {
  return encoding().legacyHookDecode(readFileSync(path), 'utf-8');
}
