import type { Recipe } from './recipe.ts';

/**
 * Returns `recipe` as it is, with types: a route's context needs no annotation, and a misspelt route name is a type
 * error. To check the records too, name their type first: `defineRecipe<Product>()({ … })`.
 */
export function defineRecipe<Name extends string, Item extends object = object>(
  recipe: Recipe<Name, Item>,
): Recipe<Name, Item>;
export function defineRecipe<Item extends object>(): <Name extends string>(
  recipe: Recipe<Name, Item>,
) => Recipe<Name, Item>;
export function defineRecipe(recipe?: Recipe): Recipe | ((recipe: Recipe) => Recipe) {
  return recipe ?? ((given) => given);
}
