import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { SITEMAP_LIMIT_BYTES, SitemapReader } from '../../src/policy/sitemap.ts';

const SITE = 'https://example.com';
const urlset = (...locations) => `<urlset>${locations.map((loc) => `<url><loc>${loc}</loc></url>`).join('')}</urlset>`;

async function read(body, chunkBytes = 65536) {
  const bytes = Buffer.from(body);
  const reader = new SitemapReader(`${SITE}/sitemap.xml`);
  for (let at = 0; at < bytes.length; at += chunkBytes) await reader.write(bytes.subarray(at, at + chunkBytes));
  await reader.finish();
  return reader;
}

it('keeps URLs with letters beyond ASCII, however many there are', async () => {
  const urls = Array.from({ length: 40_000 }, (_, index) => `https://bücher.example/ü${index}`);
  expect((await read(urlset(...urls))).pages.length).toBe(urls.length);
});

describe.each([1, 65536])('in chunks of %i bytes', (chunkBytes) => {
  const plain = urlset(`${SITE}/é`, `${SITE}/b?x=1&amp;y=2`);

  it.each([
    ['a urlset', plain],
    ['gzip', gzipSync(plain)],
    ['a BOM and white space before the declaration', `\ufeff\n <?xml version="1.0"?><!-- made today -->${plain}`],
    ['UTF-16', gzipSync(Buffer.from(`\ufeff${plain}`, 'utf16le'))],
    ['a prefix', plain.replace(/<(\/?)/g, '<$1sm:')],
    ['CDATA', urlset(`\n <![CDATA[${SITE}/é]]>\n`, `<![CDATA[${SITE}/b?x=1&y=2]]>`)],
    ['a bare ampersand, a character reference and a relative URL', urlset('/&#233;', `${SITE}/b?x=1&y=2`)],
    ['a text list', `\ufeff\r\n${SITE}/é\r\n\r\nnonsense\n ${SITE}/b?x=1&y=2`],
  ])('reads %s', async (_name, body) => {
    const { pages, sitemaps, recognised } = await read(body, chunkBytes);
    expect([pages, sitemaps, recognised]).toEqual([[`${SITE}/%C3%A9`, `${SITE}/b?x=1&y=2`], [], true]);
  });

  it.each([
    ['HTML', `<!doctype html><html>${'<p>'.repeat(500)}${urlset('/a')}`],
    ['prose', `Not found. Try\n${SITE}/`],
    ['nothing', ''],
  ])('does not recognise %s', async (_name, body) => {
    const { pages, recognised } = await read(body, chunkBytes);
    expect([pages, recognised]).toEqual([[], false]);
  });
});

it('keeps the sitemaps of an index apart from pages', async () => {
  const { pages, sitemaps } = await read('<sitemapindex><sitemap><loc>/a.xml</loc></sitemap></sitemapindex>');
  expect([pages, sitemaps]).toEqual([[], [`${SITE}/a.xml`]]);
});

it('passes over images, other schemes, and entries that are empty, invalid or cut', async () => {
  const image = '<url><image:image><image:loc>/a.png</image:loc></image:image><loc>/a</loc></url>';
  const body = urlset('', 'http://', 'ftp://example.com/').replace('</urlset>', `${image}<url><loc>/cu`);
  expect((await read(body)).pages).toEqual([`${SITE}/a`]);
});

it('reads a full sitemap, and recognises an empty one', async () => {
  const paths = Array.from({ length: 50_000 }, (_, index) => `/${index}`);
  expect((await read(gzipSync(urlset(...paths)))).pages).toHaveLength(50_000);
  expect((await read('<urlset/>')).recognised).toBe(true);
});

it.each([
  ['a gzip bomb', () => gzipSync(Buffer.alloc(SITEMAP_LIMIT_BYTES + 1, ' ')), 'TOO_LARGE'],
  ['too many bytes', () => Buffer.alloc(SITEMAP_LIMIT_BYTES * 1.1, ' '), 'TOO_LARGE'],
  ['endless nesting', () => `<urlset>${'<url>'.repeat(100_000)}`, 'TOO_LARGE'],
  ['cut gzip', () => gzipSync(urlset('/a')).subarray(0, 20), 'TRUNCATED'],
  ['damaged gzip', () => Buffer.concat([Buffer.from([0x1f, 0x8b]), Buffer.alloc(500_000, 7)]), 'PROTOCOL'],
])('refuses %s', async (_name, body, code) => {
  await expect(read(body())).rejects.toMatchObject({ code, url: `${SITE}/sitemap.xml` });
});

it('can be aborted in the middle of gzip', async () => {
  const reader = new SitemapReader(SITE);
  await reader.write(gzipSync(urlset('/a')).subarray(0, 20));
  await expect(reader.abort()).resolves.toBeUndefined();
});
