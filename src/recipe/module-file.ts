import { realpathSync } from 'node:fs';
import { createJiti } from 'jiti';
import { CrawlError } from '../errors.ts';
import { packageFile } from '../paths.ts';
import { readTextFile } from '../text-file.ts';
import type { KeyPath, RecipeFile } from './spot.ts';
import { describeThrown } from './thrown.ts';

/** The package's entry, so that a recipe far from any node_modules can import 'antcrawl'. */
const ENTRY = packageFile('dist/index.js');

/** `file:line` where the text has the keys of `path` one after another, as far as it does. */
function placeIn(file: string, path: KeyPath): string {
  const text = readTextFile(file);
  let offset: number | undefined;
  for (const step of path) {
    if (typeof step === 'number' || !/^[\w-]+$/.test(step)) continue;
    const key = new RegExp(`(?<![\\w.-])${step}['"]?\\s*[:(]`, 'g');
    key.lastIndex = offset ?? 0;
    offset = key.exec(text)?.index ?? offset;
  }
  return offset === undefined ? file : `${file}:${text.slice(0, offset).split('\n').length}`;
}

/** Runs a TypeScript or JavaScript file, and returns its default export. Throws `INVALID_OPTIONS`. */
export async function importModuleFile(path: string): Promise<RecipeFile> {
  // Its cache would be code in a temporary folder to which every user of the machine can write.
  const jiti = createJiti(import.meta.url, { alias: { antcrawl: ENTRY }, fsCache: false });
  try {
    const loaded = await jiti.import<{ default?: unknown }>(realpathSync(path));
    const keys = Object.keys(loaded);
    const isRecipe = ['start', 'routes'].some((key) => keys.includes(key));
    const values = keys.includes('default') ? await loaded.default : isRecipe && loaded;
    return { values, place: (keyPath) => placeIn(path, keyPath) };
  } catch (cause) {
    throw new CrawlError('INVALID_OPTIONS', `${path} could not be loaded: ${describeThrown(cause)}`, { cause });
  }
}
