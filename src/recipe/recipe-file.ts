import { parse } from 'node:path';
import { CrawlError } from '../errors.ts';
import { type GivenRecipe, isObject } from './spot.ts';

/** Reads a recipe in YAML, JSON, TypeScript or JavaScript. Throws `INVALID_OPTIONS`. */
export async function loadRecipeFile(path: string): Promise<GivenRecipe> {
  const { name, ext } = parse(path);
  const isData = /\.(ya?ml|json)/i.test(ext);
  const { values, ...file } = isData
    ? (await import('./yaml-file.ts')).readYamlFile(path)
    : await (await import('./module-file.ts')).importModuleFile(path);
  if (!isObject(values)) {
    const what = isData ? 'expected keys such as start and routes' : 'expected `export default { start, routes }`';
    throw new CrawlError('INVALID_OPTIONS', `${path} holds no recipe: ${what}.`);
  }
  return { ...file, values, name, source: isData ? 'file' : 'code' };
}
