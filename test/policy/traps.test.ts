import { expect, it } from 'vitest';
import { TRAP_LIMITS, trapIn } from '../../src/policy/traps.ts';

const ORIGIN = 'https://example.com';

/** How many pages are reached where every page has these links, giving up at 1,000. */
function reached(linksOf) {
  const seen = new Set([`${ORIGIN}/loop/`]);
  for (const page of seen) {
    if (seen.size >= 1000) break;
    for (const link of linksOf(new URL(page))) {
      const url = new URL(link, page);
      if (!trapIn(url)) seen.add(url.href);
    }
  }
  return seen.size;
}

it.each([
  ['a relative link', () => ['a/b/'], 5],
  ['a numeric link', () => ['1/'], 10],
  ['a doubled slash', (url) => [`${url.href}/`], 10],
  ['links that branch', () => ['a/', 'b/'], 130],
  ['a parameter that is added again', (url) => [`${url.search || '?'}&sort=up`], 5],
  ['a parameter that is added with a new value', (url) => [`${url.search || '?'}&n=${url.search.length}`], 101],
  ['a way back', (url) => [`?next=${url.pathname}${url.search}`], 10],
  ['an escaped way back', (url) => [`?next=${encodeURIComponent(url.pathname + url.search)}`], 10],
  ['an ampersand that is escaped again', (url) => [(url.search || '?a&b').replace('&', '&amp;')], 10],
])('cuts the loop made by %s', (_name, linksOf, most) => {
  expect(reached(linksOf)).toBeLessThanOrEqual(most);
});

it.each([
  '/2020/01/01/01/01/01/',
  '/a/a/a.html',
  '/tiles/0/0/0/0.png',
  '/img/p/1/1/1/1/1/1/111111.jpg',
  '/redis/redis/tree/main/src/main/redis/redis.c',
  '/node_modules/a/node_modules/b/node_modules/c/node_modules/d/',
  `/items?${Array.from({ length: 50 }, (_, id) => `id=${id}`).join('&')}`,
  '/?a=1&b=2&c=3&d=4&e=5&a=1&b=2&c=3&d=4&e=5',
  '/list/page/99999?page=99999',
  `/login?next=${encodeURIComponent(`/auth?to=${encodeURIComponent('/a%20b')}`)}`,
])('leaves %s alone', (path) => {
  expect(trapIn(new URL(path, ORIGIN))).toBeUndefined();
});

it('names the trap, and takes a URL as long as the limit', () => {
  const longest = `${ORIGIN}/`.padEnd(TRAP_LIMITS.urlCharacters, 'x');
  const traps = [longest, `${longest}x`, ORIGIN + '/a/b'.repeat(4)].map((url) => trapIn(new URL(url)));
  expect(traps).toEqual([undefined, 'long-url', 'repeating-path']);
});
