import { expect, test } from 'vitest';
import { pageOf } from './support.ts';

const MANY = 5000;
const numbered = (make) => Array.from({ length: MANY }, (_, i) => make(i)).join('');

test.each([
  ['blocks', '<div>'.repeat(MANY)],
  ['lists', '<ul><li>x'.repeat(MANY)],
  ['tables', '<table><td>'.repeat(MANY)],
  ['formatting', numbered((i) => `<b id=${i}>`)],
  ['reopened formatting', numbered((i) => `<p><i id=${i}>x</p>`)],
  ['SVG', `<svg>${'<g>'.repeat(MANY)}`],
])('every reading gets to the end of deeply nested %s', (_, nested) => {
  const page = pageOf(`${nested}<p><a href=/end>end</a>`);
  expect(page.links).toEqual(['http://site.test/end']);
  expect(page.$('a').text()).toBe('end');
  expect(page.$('a').parents().length).toBeLessThan(600);
  expect(page.$('*').length).toBeLessThan(MANY * 25);
  expect(page.$.html()).toContain('end</a>');
  expect(page.markdown()).toMatch(/end\**\]\(http:\/\/site.test\/end\)/);
});

test('what follows deep nesting is in its right place', () => {
  const { $ } = pageOf(`<div id=outer>${'<div>'.repeat(MANY)}${'</div>'.repeat(MANY)}<p></div><hr>`);
  expect([$('#outer > p').length, $('body > hr').length]).toEqual([1, 1]);
});

test('deeply nested XML is refused', () => {
  expect(() => pageOf('<a>'.repeat(MANY), { type: 'text/xml' }).$).toThrow('nests XML deeper than 512 elements');
});

test('a page gives all of 100,000 links', () => {
  expect(pageOf(Array.from({ length: 100_000 }, (_, i) => `<a href=${i}>x</a>`).join('')).links).toHaveLength(100_000);
});
