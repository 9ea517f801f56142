import { lazy } from '../load.ts';

const levenshtein = lazy<typeof import('fastest-levenshtein')>('fastest-levenshtein');

/** The end of a message about an unknown `name`: the nearest of `known`, as a question. */
export function suggest(name: string, known: readonly string[]): string {
  return known.length === 0 ? '' : ` Did you mean '${levenshtein().closest(name, known)}'?`;
}
