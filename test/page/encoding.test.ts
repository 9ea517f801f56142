import { describe, expect, test } from 'vitest';
import { pageOf } from './support.ts';

const hex = (digits) => Buffer.from(digits, 'hex').toString('latin1');
const GBK = hex('d6d0cec4');
const UTF8 = Buffer.from('中文').toString('latin1');
const PADDING = ' '.repeat(100_000);
const titled = (head, title, options) => pageOf([`${head}<title>${title}</title>`], options);

describe('a declared encoding', () => {
  test.each([
    ['the header beats a meta tag', '<meta charset=big5>', { type: 'text/html; Charset="gb2312"' }],
    ['the last of two headers counts', '', { type: 'text/html; charset=big5, text/html; charset=gbk' }],
    ['an unknown label is passed over', '<meta charset=nope><meta charset=gbk>', { type: 'text/html; charset=nope' }],
    ['a pragma counts in either order', `<META CONTENT='text/html;charset = gbk' HTTP-EQUIV=content-type>`, {}],
    ['content without a pragma does not', '<meta content="charset=big5"><meta charset=gbk>', {}],
    [
      'comments and scripts declare nothing',
      '<!--<meta charset=big5>--><script>"<meta charset=big5>"</script><meta charset=gbk>',
      {},
    ],
    [
      'a meta tag counts anywhere in the head',
      `<style>${PADDING}</style><meta charset=gbk>`,
      { defaultEncoding: 'big5' },
    ],
    ['one late in the body beats a guess', `<p>${PADDING}<meta charset=gbk>`, {}],
    ['an XML declaration counts', '<?xml version="1.0" encoding="gbk"?>', { defaultEncoding: 'big5' }],
    ['the encoding option beats the header', '', { type: 'text/html; charset=utf-8', encoding: 'gbk' }],
    ['the default encoding replaces detection', '', { defaultEncoding: 'gbk' }],
  ])('%s', (_, head, options) => {
    const page = titled(head, GBK, options);
    expect([page.encoding, page.title]).toEqual(['GBK', '中文']);
  });

  test.each([
    ['a BOM beats the header', '\xef\xbb\xbf', { type: 'text/html; charset=gbk' }],
    ['a meta tag cannot mean UTF-16', '<meta charset=utf-16>', {}],
    ['a meta tag late in the body does not beat valid UTF-8', `<p>${PADDING}<meta charset=gbk>`, {}],
    ['one character cut in half leaves a page UTF-8', `<p>${UTF8.repeat(3)}${UTF8.slice(0, 2)}</p>`, {}],
  ])('%s', (_, head, options) => {
    const page = titled(head, UTF8, options);
    expect([page.encoding, page.title, page.text[0]]).toEqual(['UTF-8', '中文', '<']);
  });

  test.each([
    ['latin1', '9380e994', '“€é”'],
    ['gb18030', '95328236', '𠀀'],
    ['shift_jis', '955c8ea6', '表示'],
    ['iso-2022-jp', '1b24423c21223c1b2842', '次⊆'],
  ])('%s is decoded as a browser does, in the scan and in the tree', (label, digits, title) => {
    const page = titled('', hex(digits), { type: `text/html; charset=${label}` });
    expect([page.title, page.$('title').text()]).toEqual([title, title]);
  });

  test('UTF-16 pages have titles and links', () => {
    const little = Buffer.from('\ufeff<title>中文</title><a href="?q=中">', 'utf16le');
    for (const page of [pageOf(little), pageOf(Buffer.from(little).swap16())]) {
      expect([page.title, page.links]).toEqual(['中文', ['http://site.test/dir/page?q=%E4%B8%AD']]);
    }
  });

  test('a meta tag in JSON is only text', () => {
    expect(pageOf('["<meta charset=gbk>é"]', { type: 'application/json' }).json()).toEqual(['<meta charset=gbk>é']);
  });
});

test.each([
  ['cdf8c2e7c5c0b3e6', '网络爬虫'],
  ['a4a4a4e5baf4adb6', '中文網頁'],
  ['82b182f182c982bf82cd', 'こんにちは'],
  ['c7d1b1b9beee20c6e4c0ccc1f6', '한국어 페이지'],
  ['cff0e8e2e5f22c20ece8f0', 'Привет, мир'],
  ['636166e9', 'café'],
  ['1b24423c211b2842', '次'],
])('undeclared %s is detected as %s, after any amount of script', (digits, title) => {
  expect(titled(`<script>${'var the = 1;'.repeat(20_000)}</script>`, hex(digits)).title).toBe(title);
});
