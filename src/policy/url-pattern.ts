import { normaliseEscapes } from './escapes.ts';

type UrlTest = (url: URL) => boolean;

/**
 * Passes a URL that matches one of `include`, if there are any, and none of `exclude`.
 *
 * A RegExp is tested on the whole URL. A string is a glob, which must match all of the path or all of the path and
 * query, so `*.pdf` matches `/a.pdf?download=1`:
 * - `*` is any text within one path segment, and any text at all in the query. `**` also crosses segments.
 * - A `**` that is a whole segment may stand for none: `/docs/**` matches `/docs/` and `/docs`.
 * - `{jpg,png}` is either. `?` is no wildcard: it begins the query, as in `/search?*`.
 * - With no leading slash, a glob matches at any depth: `*.pdf`, `drafts/**`, `?print=1`.
 * - With a scheme, it also names the host and port: `https://*.example.com/blog/**`.
 * - Case counts in the path and query, and percent-encoding does not: `/café` matches `/caf%C3%A9`.
 */
export function urlFilter(include: (string | RegExp)[], exclude: (string | RegExp)[]): UrlTest {
  const included = include.flatMap(testsFor);
  const excluded = exclude.flatMap(testsFor);
  return (url) => (included.length === 0 || included.some((test) => test(url))) && !excluded.some((test) => test(url));
}

function testsFor(pattern: string | RegExp): UrlTest[] {
  if (typeof pattern !== 'string') return [(url) => pattern.test(url.href)];
  return alternativesOf(pattern).map(globTest);
}

function alternativesOf(glob: string): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{},]*,[^{}]*)\}(.*)$/.exec(glob) ?? [];
  if (choices !== undefined) return choices.split(',').flatMap((choice) => alternativesOf(before + choice + after));
  return glob.endsWith('/**') ? [glob, glob.slice(0, -3)].filter(Boolean) : [glob];
}

function globTest(glob: string): UrlTest {
  const [, origin, rest = glob] = /^([a-z*]+:\/\/[^/?]+)(.*)$/i.exec(glob) ?? [];
  const originTokens = origin && tokensOf(originGlob(origin));
  const tokens = tokensOf(origin ? rest.replace(/^\/?/, '/') : fromRoot(rest));
  return (url) => {
    if (originTokens && !matches(originTokens, normaliseEscapes(url.origin))) return false;
    const path = normaliseEscapes(url.pathname);
    return matches(tokens, path) || (url.search !== '' && matches(tokens, path + normaliseEscapes(url.search)));
  };
}

/** As `URL` would write it: in lower case and Punycode, with no default port. */
function originGlob(origin: string): string {
  return URL.parse(origin)?.origin ?? origin.toLowerCase();
}

function fromRoot(glob: string): string {
  if (glob.startsWith('/')) return glob;
  return glob.startsWith('?') ? `/**${glob}` : `/**/${glob}`;
}

/** The wildcards, and the text between them, in which a `*` is always escaped. */
function tokensOf(glob: string): string[] {
  return glob
    .split(/((?<=\/)\*\*\/|\*\*|\*)/)
    .filter(Boolean)
    .map((token) => (token.startsWith('*') ? token : normaliseEscapes(token)));
}

/** Carries every position that the tokens so far can reach, so each token costs one pass over the text. */
function matches(tokens: string[], text: string): boolean {
  let positions = [0];
  for (const token of tokens) {
    positions = token.startsWith('*')
      ? afterWildcard(token, text, positions)
      : positions.filter((position) => text.startsWith(token, position)).map((position) => position + token.length);
    if (positions.length === 0) return false;
  }
  return positions.at(-1) === text.length;
}

function afterWildcard(wildcard: string, text: string, starts: number[]): number[] {
  const queryStart = text.includes('?') ? text.indexOf('?') : text.length;
  const ends: number[] = [];
  let next = 0;
  let open = false;
  for (let position = starts[0] as number; position <= text.length; position++) {
    const afterSlash = position <= queryStart && text[position - 1] === '/';
    if (wildcard === '*' && afterSlash) open = false;
    const isStart = starts[next] === position;
    if (isStart) next++;
    open ||= isStart;
    if (wildcard === '**/' ? isStart || afterSlash : open) ends.push(position);
  }
  return ends;
}
