import { load } from 'cheerio';
import { describe, expect, test } from 'vitest';
import { checkSelector, documentOf, selectAll, selectFirst, textOf } from '../../src/page/select.ts';
import { pageOf } from './support.ts';

const SHOP = `<!doctype html><div id=list><ul><li class=item><h2>A</h2><p>1<p>2 <b>x</b><li class=item><div><p>3</div></ul></div>
<dl><dt>k<dd>v<dt>l<dd><i>w</i></dl><table><tr><td>a<td>b<tr><td>c<td>é&nbsp;<img alt=""></table>`;

describe('page.$', () => {
  const [ours, theirs] = [pageOf(SHOP).$, load(SHOP)];

  test.each([
    ...[
      'p',
      'LI > P',
      'div p',
      'div li p',
      '.item p',
      '> p',
      '+ dd',
      '~ dd i',
      ':scope > h2',
      'li:has(b)',
      'td, h2',
      '*',
    ],
    ...[
      'p:first',
      'li:eq(1) p',
      'p:last, h2',
      'p:contains(2)',
      'p:not(:first-child)',
      'dt + dd',
      'dt ~ dt',
      '[constructor]',
    ],
    ...[
      'body > table > tbody > tr:nth-child(2) > td:nth-child(2)',
      'td:nth-of-type(odd)',
      'li :nth-last-child(-n+2)',
      'dd:nth-last-of-type(1)',
      'td:not(:nth-child(EVEN))',
      'dl > :nth-child(3n - 2)',
      '+ dd + dt',
    ],
  ])('finds what cheerio finds for %s', (css) => {
    for (const scope of ['.item', 'dt', 'body', 'div']) {
      const inEach = ($) =>
        $(scope)
          .toArray()
          .map((element) => $(element).find(css).toString());
      expect(inEach(ours)).toEqual(inEach(theirs));
      expect(ours(scope).find(css).toString()).toBe(theirs(scope).find(css).toString());
    }
    expect(ours(css).toString()).toBe(theirs(css).toString());
  });

  test('reads and changes its own page only', () => {
    const use = ($) => {
      $('h2').first().add('dt').addClass('seen').end().appendTo('dl');
      $('<b>new</b>').appendTo('#list');
      return [$.html(), $.root().text(), $('p', '#list').length, $.extract({ terms: ['dt'] })];
    };
    const [one, other] = [pageOf(SHOP).$, pageOf(SHOP).$];
    expect(use(one)).toEqual(use(load(SHOP)));
    expect(other.html()).toBe(theirs.html());
  });

  test('reads XML as XML', () => {
    const page = pageOf('<rss><link>/a</link><pubDate/><dc:title><![CDATA[<b>]]></dc:title></rss>', {
      type: 'application/rss+xml',
    });
    expect([page.$('link').text(), page.$('pubDate').toString()]).toEqual(['/a', '<pubDate/>']);
    expect(selectAll(documentOf(page), 'pubDate, dc\\:title').map(textOf)).toEqual(['', '<b>']);
  });
});

test('text is what a reader sees', () => {
  const document = documentOf(pageOf('<div> a<b>b</b>&nbsp;\nc<br>d<p>e</p><script>f</script></div>'));
  expect(['div', 'script'].map((css) => textOf(selectFirst(document, css)))).toEqual(['ab c d e', 'f']);
});

test.each([
  ['', /empty/],
  ['a >', /combinator/],
  ['a[href', /"a\[href" is not a valid CSS selector/],
  ['a:nope', /:nope/],
  ['li:first a:nope', /:nope/],
  ['//a', /XPath/],
  ['a::text', /leave out ::text/],
])('the selector %j is refused', (css, message) => expect(() => checkSelector(css)).toThrow(message));

test.each(['> a', '+ dd', 'li:eq(-1)', 'a:contains(Next)', '[a=":first"]'])('the selector %j is accepted', (css) => {
  expect(() => checkSelector(css)).not.toThrow();
});
