import { expect, it } from 'vitest';
import { urlFilter } from '../../src/policy/url-pattern.ts';

const passing = (filter, paths) => paths.filter((path) => filter(new URL(path, 'https://example.com')));

it.each([
  ['/docs/*', ['/docs/', '/docs/a', '/docs/a?next=/b'], ['/docs/a/b', '/x/docs/a', '/Docs/a']],
  ['/docs/**', ['/docs', '/docs/', '/docs/a/b?c'], ['/docs-old', '/']],
  ['/a/**/b', ['/a/b', '/a/x/y/b'], ['/a/xb', '/a/b/c']],
  ['**/*.html', ['/a.html', '/x/y/a.html'], ['/a.htm', '/a.html/b']],
  ['/**', ['/', '/a/b'], []],
  ['*.pdf', ['/a.pdf', '/x/a.pdf?download=1'], ['/a.pdf.html', '/apdf']],
  ['*.{jpg,png}', ['/a.jpg', '/x/a.png'], ['/a.gif']],
  ['drafts/**', ['/drafts/a', '/x/drafts/a/b'], ['/redrafts/a']],
  ['/search?*', ['/search?q=a/b'], ['/search', '/searches']],
  ['?print=1', ['/?print=1', '/a/b?print=1'], ['/a?print=10']],
  ['*sort=*', ['/a/b?x=/y&sort=up'], ['/a/b?x=1']],
  ['/café/a b', ['/caf%C3%A9/a%20b', '/caf%c3%a9/a b'], ['/cafe/a b']],
  ['/a(1)+[2].txt', ['/a(1)+[2].txt'], ['/a1+2.txt']],
  ['https://EXAMPLE.com:443/a/**', ['/a/b'], ['/b', 'http://example.com/a/b', '//other.test/a/b']],
  ['https://example.com', ['/'], ['/a']],
  ['*://*.example.com/**', ['http://a.example.com/b'], ['/', '//evil.test/a.example.com/']],
  ['https://bücher.test/*', ['//xn--bcher-kva.test/a'], ['/a']],
  [/^https:.*\d$/, ['/a?page=1'], ['/a', 'http://example.com/1']],
])('%s matches what a user would expect', (pattern, matching, others) => {
  expect(passing(urlFilter([pattern], []), [...matching, ...others])).toEqual(matching);
});

it('passes everything with no patterns, and lets an exclusion win', () => {
  const paths = ['/a/1', '/a/old/1', '/b/1', '/c'];
  expect(passing(urlFilter([], []), paths)).toEqual(paths);
  expect(passing(urlFilter(['/a/**', '/b/**'], [/old/]), paths)).toEqual(['/a/1', '/b/1']);
});

it('finishes on a glob that would hang a backtracking matcher', () => {
  expect(passing(urlFilter([`/${'*a**a'.repeat(30)}b`], []), [`/${'a'.repeat(5000)}`])).toEqual([]);
});
