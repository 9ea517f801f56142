import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { messageOf } from '../../errors.ts';
import { packageFile } from '../../paths.ts';
import type { Client } from './connect.ts';

/** A list in a script's result. Lua has one kind of table, and an empty one comes out as an object. */
export type LuaList<Item> = Item[] | Record<string, never>;

export function listOf<Item>(list: LuaList<Item>): Item[] {
  return Array.isArray(list) ? list : [];
}

/** Reads a file of lua/, with each `--#include` replaced by that file the first time it is named. */
function assemble(file: string, included = new Set<string>()): string {
  if (included.has(file)) return '';
  included.add(file);
  const source = readFileSync(packageFile(`src/store/redis/lua/${file}`), 'utf8');
  return source.replace(/^--#include (\S+)/gm, (_, part: string) => assemble(part, included));
}

const scripts = new Map<string, { source: string; sha: string }>();

function load(name: string): { source: string; sha: string } {
  let script = scripts.get(name);
  if (!script) {
    const source = assemble(`${name}.lua`);
    script = { source, sha: createHash('sha1').update(source).digest('hex') };
    scripts.set(name, script);
  }
  return script;
}

/** JSON that cjson takes: it refuses half of a surrogate pair, which becomes U+FFFD as it would in UTF-8. */
export function toLuaJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escaped) => (escaped === '\\\\' ? escaped : '\ufffd'));
}

/** Runs lua/NAME.lua, whose header says what it takes and returns. */
export async function runScript<Result>(client: Client, name: string, keys: string[], args: object): Promise<Result> {
  const { source, sha } = load(name);
  const json = toLuaJson(args);
  const reply = await client.evalsha(sha, keys.length, ...keys, json).catch((error: unknown) => {
    if (!messageOf(error).startsWith('NOSCRIPT')) throw error;
    return client.eval(source, keys.length, ...keys, json);
  });
  return JSON.parse(reply as string);
}
