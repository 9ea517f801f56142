import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { CrawlError } from '../errors.ts';
import type { Recipe, Request } from './recipe.ts';
import { type GivenRecipe, isObject } from './spot.ts';

/** What a crawl is asked to work on: a URL, a request, a recipe, or the path of a recipe file. */
export type Target = string | Request | Recipe;

const RECIPE_EXTENSION = /\.(ya?ml|json|[cm]?[jt]s)$/i;
const LIST_EXTENSION = /\.(txt|csv|tsv|xlsx?|ods)$/i;
/** A scheme, or a host name or an address with a path after it. */
const URL_START = /^(?:[a-z][a-z\d+-]+:\/\/|(?:localhost|[^./\\][^/\\]*\.[^/\\]+|\[[\da-f:.]+\])(?::\d+)?[/?])/i;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The path of the recipe file that `target` names, or `undefined` if it is a URL. */
function recipePath(target: string): string | undefined {
  const path = target.startsWith('file://') ? fileURLToPath(target) : target;
  const isRecipe = RECIPE_EXTENSION.test(path);
  if (!isRecipe && !LIST_EXTENSION.test(path)) return undefined;
  const exists = isFile(path);
  if (!exists && URL_START.test(path)) return undefined;
  if (isRecipe && exists) return path;
  throw new CrawlError(
    'INVALID_OPTIONS',
    isRecipe
      ? `There is no recipe file ${path}. For a site of that name, begin with https://.`
      : `${path} is neither a URL nor a recipe. For a list of URLs, use --urls ${path}.`,
  );
}

/** Parts the recipe, of which there is at most one, from the start requests. */
export async function sortTargets(targets: Target[]): Promise<{ recipe: GivenRecipe; requests: unknown[] }> {
  const recipes: (string | Record<string, unknown>)[] = [];
  const requests: unknown[] = [];
  for (const target of targets) {
    const path = typeof target === 'string' ? recipePath(target) : undefined;
    const recipe = isObject(target) && !(target instanceof URL) && !('url' in target) ? target : path;
    if (recipe === undefined) requests.push(target);
    else recipes.push(recipe);
  }
  if (recipes.length > 1) {
    const paths = recipes.filter((recipe) => typeof recipe === 'string');
    throw new CrawlError('INVALID_OPTIONS', `A crawl takes one recipe, but got ${paths.join(' and ') || 'several'}.`);
  }
  const [recipe = {}] = recipes;
  if (typeof recipe !== 'string') return { recipe: { values: recipe, source: 'code' }, requests };
  const { loadRecipeFile } = await import('./recipe-file.ts');
  return { recipe: await loadRecipeFile(recipe), requests };
}
