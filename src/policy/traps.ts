/** A URL past any of these is taken for a trap. */
export const TRAP_LIMITS = {
  /** Common servers refuse a longer request line. */
  urlCharacters: 8192,
  /** Path segments that repeat an earlier one, wherever it stands. A number counts half: dates, tiles and ids repeat them. */
  repeatedSegments: 4,
  /** Times that a query has the same name with the same value. */
  sameParameter: 4,
  /** Times that a query has the same name. */
  sameParameterName: 100,
} as const;

/** Text that was escaped five times over, as when a login page links to itself with its own URL as the way back. */
const ESCAPED_OVER_AND_OVER = /%(?:25){4}|(?:amp(?:;|%3B)){4}/i;

/** Why a URL looks like one of an endless series, if it does. */
export function trapIn(url: URL): 'repeating-path' | 'long-url' | undefined {
  const { href, pathname, search } = url;
  if (href.length > TRAP_LIMITS.urlCharacters) return 'long-url';
  return pathRepeats(pathname) || queryRepeats(search) || ESCAPED_OVER_AND_OVER.test(href)
    ? 'repeating-path'
    : undefined;
}

/** Counts repeats in any order, because a page with several relative links makes loops that have no period. */
function pathRepeats(path: string): boolean {
  const segments = path.split('/').slice(1);
  if (segments.length <= TRAP_LIMITS.repeatedSegments + 1) return false;
  const seen = new Set<string>();
  let repeats = 0;
  for (const segment of segments) {
    if (seen.has(segment)) repeats += /^\d+$/.test(segment) ? 0.5 : 1;
    seen.add(segment);
  }
  return repeats > TRAP_LIMITS.repeatedSegments;
}

function queryRepeats(query: string): boolean {
  if (query === '') return false;
  const parameters = query.split(/[?&]/).filter(Boolean);
  if (parameters.length <= TRAP_LIMITS.sameParameter) return false;
  const names = parameters.map((parameter) => parameter.replace(/=.*/, ''));
  return occursOver(TRAP_LIMITS.sameParameter, parameters) || occursOver(TRAP_LIMITS.sameParameterName, names);
}

function occursOver(limit: number, items: string[]): boolean {
  const counts = new Map<string, number>();
  return items.some((item) => {
    const count = (counts.get(item) ?? 0) + 1;
    counts.set(item, count);
    return count > limit;
  });
}
