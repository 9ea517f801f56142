import { describe, expect, test } from 'vitest';
import { hrefsIn, hrefsOn, resolveLink } from '../../src/page/links.ts';
import { pageOf } from './support.ts';

const paths = (body, options) => pageOf(body, options).links.map((url) => url.replace('http://site.test', ''));

describe('links', () => {
  test.each([
    [
      'a base applies to links before it, and only the first',
      '<a href=x><base target=y><base href=/b/><base href=/c/>',
      ['/b/x'],
    ],
    ['a base that is no URL is ignored', '<base href="javascript:x"><a href=x>', ['/dir/x']],
    [
      'each comes once, without its fragment',
      '<a href=x#1><a href=y><a href=./x><a href=#top><a href=" #a"><a href>',
      ['/dir/x', '/dir/y'],
    ],
    ['a space before a fragment is kept', '<a href=" /a #b"><a href="/c ">', ['/a%20', '/c']],
    [
      'only http and https count',
      '<a href=mailto:a@b><a href=ftp://b/><a href="http://["><a href=//o.test>',
      ['http://o.test/'],
    ],
    ['backslashes are slashes', '<a href="\\a\\b">', ['/a/b']],
    ['frames count inside a frameset', '<frameset><frame src=/a></frameset><a href=/no>', ['/a']],
    ['a template holds none', '<template><a href=/no></template><a href=/a>', ['/a']],
    ['noscript holds some, but no base', '<noscript><base href=/no/><a href=a></noscript>', ['/dir/a']],
    ['SVG holds some', '<svg><a xlink:href=/a /><a href=/b /></svg>', ['/a', '/b']],
  ])('%s', (_, html, expected) => expect(paths(html)).toEqual(expected));

  test.each([
    ['0;url=/a', ['/a']],
    [` 1.5 , URL = '/a;b'c`, ['/a;b']],
    ['0 /a', ['/a']],
    ['30', []],
    ['url=/a', []],
  ])('a refresh of %j, in a meta tag or a header', (content, expected) => {
    expect(paths(`<meta http-equiv=refresh content="${content}">`)).toEqual(expected);
    expect(paths('<base href=//o.test>', { headers: { refresh: content } })).toEqual(expected);
  });

  test("a query is sent in the page's encoding, and equal hrefs mean equal URLs", () => {
    const page = pageOf(['<a href="/\xe9?q=\xe9&#20013;\n ">'], { type: 'text/html; charset=latin1' });
    expect(page.links).toEqual(['http://site.test/%C3%A9?q=%E9%26%2320013%3B']);
    expect(new URL(hrefsOn(page)[0], page.url).href).toBe(page.links[0]);
    expect(resolveLink(page, '?é#x').href).toBe('http://site.test/dir/page?%E9');
  });

  test('a selector gives the links of its matches, or those inside them', () => {
    const page = pageOf(
      '<link rel=next href=/n><a class=x href=/a#f></a><p class=x><a href=/b></a><iframe src=/c></iframe></p><a href=/no>',
    );
    expect(hrefsIn(page, '.x, [rel=next]')).toEqual(['/n', '/a', '/b', '/c']);
    expect(hrefsIn(pageOf('<urlset><url><loc> /a </loc></url></urlset>', { type: 'text/xml' }), 'loc')).toEqual(['/a']);
  });
});

test.each([
  ['<title>\n a &lt;b>&nbsp;\n</title><title>second</title>', 'a <b>\u00a0'],
  ['<svg><title>icon</title></svg><title>page</title>', 'page'],
  ['<title>unclosed <b>', 'unclosed <b>'],
  ['<p>none', ''],
])('the title of %j is as document.title', (html, title) => expect(pageOf(html).title).toBe(title));

test('an empty element in XHTML swallows nothing', () => {
  const page = pageOf('<script src="a.js"/><title>t</title><p/><br/><a href="/a">a</a>', {
    type: 'application/xhtml+xml',
  });
  expect([page.title, page.links]).toEqual(['t', ['http://site.test/a']]);
  expect(page.$('body').html()).toBe('<p></p><br><a href="/a">a</a>');
});

test('a page that is not HTML has no title and no links', () => {
  const { title, links } = pageOf('<title>x</title><a href=/a>', { type: 'text/plain' });
  expect([title, links]).toEqual([null, []]);
});
