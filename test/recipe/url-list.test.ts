import { describe, expect, it } from 'vitest';
import { readUrlList } from '../../src/recipe/url-list.ts';
import { antcrawl, parseLines } from '../support/cli.ts';
import { page, serve, upTo } from '../support/site.ts';
import { refusal, write } from './support.ts';

const [A, B] = ['https://a.example/x?y=1,2;3#top', 'http://b.example/ü'];

async function batchesOf(path: string) {
  const batches = [];
  for await (const batch of readUrlList(path)) batches.push(batch);
  return batches;
}
const read = async (content: string | Buffer) => (await batchesOf(write('list', content))).flat();
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

describe('a plain list', () => {
  it.each([
    ['with no last line break', `${A}\n${B}`],
    ['from Windows', `\ufeff${A}\r\n${B}\r\n`],
    ['from an old Mac', `${A}\r${B}\r`],
    ['in UTF-16', utf16(`${A}\r\n${B}\r\n`)],
    ['in big-endian UTF-16', utf16(`${A}\n${B}`).swap16()],
    ['with comments and padding', `# urls, mine\n\n  ${A}\t\n #${A}\n${B}\u00a0 # later, maybe\n`],
    ['as a column with a header', `My links\nURL\n"${A}"\n""\n${B}\n`],
    ['with a title', `Links, from March\n\n${A}\n${B}`],
    ['made of two files', `url\n${A}\n\ufeffurl\n${B}`],
    ['padded by a spreadsheet', `"${A}";;\n;;\n${B};;\n`],
  ])('is read %s', async (_, content) => {
    expect((await read(content)).map(({ url }) => url)).toEqual([A, B]);
  });

  it('gives invalid rows as they are, with their lines', async () => {
    expect(await read(`not a url\na.example\n\nftp://c, d\n${A}`)).toEqual([
      { url: 'not a url', line: 1 },
      { url: 'a.example', line: 2 },
      { url: 'ftp://c, d', line: 4 },
      { url: A, line: 5 },
    ]);
  });
});

describe('a CSV', () => {
  it.each([
    ['with commas', `name,url\nA,"${A}"\nB,${B}`],
    ['with semicolons and a title', `URLs;\r\n;\r\nname;URL\r\nA;"${A}"\r\n;\r\nB;${B}\r\n`],
    ['with a URL in its title', `From https://c.example/, today\nname,Url\nA,"${A}"\nB,${B}`],
    ['with tabs in UTF-16', utf16(`url\t\tname\r\n${A}\t\tA\r\n${B}\t\tB\r\n`)],
    ['with a sep line', `sep=|\nname|url\nA|${A}\nB|${B}`],
    ['with every cell quoted', `"name","url"\n"A","${A}"\n"",""\n"B","${B}"`],
    ['with padding', `name , url \n A , "${A}" \nB , ${B}`],
    ['with comments', `# name, url and so on\nname,url\nA,"${A}"\n# C,${A}\n#old, really\nB,${B}`],
    ['with its header repeated', `name,url\nA,"${A}"\nname,url\nB,${B}`],
  ])('is read %s', async (_, content) => {
    expect((await read(content)).map(({ url, data }) => [url, data])).toEqual([
      [A, { name: 'A' }],
      [B, { name: 'B' }],
    ]);
  });

  it('loses no cell and no row', async () => {
    expect(await read(`id,url,,id\n#1,${B},x,"two\nlines ""q""",extra\n007,${B}\n5" disk,\n`)).toEqual([
      { url: B, line: 2, data: { id: '#1', 'column 3': 'x', 'id 4': 'two\nlines "q"', 'column 5': 'extra' } },
      { url: B, line: 4, data: { id: '007', 'id 4': '' } },
      { url: '', line: 5, data: { id: '5" disk', 'id 4': '' } },
    ]);
  });
});

it.each([
  ['', (index) => `${B}/${index}`],
  ['url,note\r\n', (index) => `${B}/${index},"中, 文"`],
])('streams a long list in batches, with the right lines (%j)', async (header, row) => {
  const batches = await batchesOf(write('list', header + upTo(20_000).map(row).join('\r\n')));
  expect(Math.max(...batches.map(({ length }) => length))).toBeLessThan(5000);
  const offset = header ? 2 : 1;
  expect(batches.flat().map(({ url, line }) => `${line - offset} ${url}`)).toEqual(
    upTo(20_000).map((index) => `${index} ${B}/${index}`),
  );
});

it.each([
  [`name,website\nA,${B}`, /none named 'url'/],
  [`link,name\n${B},A\n${B},B`, /none named 'url'/],
  [`A;${B}\nB;${B}`, /none named 'url'/],
  [`${B}\tA\n${B}\tB`, /none named 'url'/],
  [Buffer.from('PK\x03\x04\x14\0\0\0'), /spreadsheet/],
  [`["${B}"]`, /JSON/],
  ['', /no URL/],
  ['name,url\n', /no URL/],
  ['Dear Ada\nthank you\n', /no URL/],
  [`name,url\nA,${B}\n"B,${B}\nC,${B}\n`, /quote that opens on line 3/],
  [`name,url\n"A,${B}\nB,${B}\n"C",${B}\n`, /quote that opens on line 2/],
  [`${B}/${'a'.repeat(2_000_000)}`, /million characters/],
])('refuses what it cannot understand (%#)', async (content, message) => {
  expect(await refusal(read(content))).toMatch(message);
});

it('crawls a list in windows-1252, and fails only the row whose URL has lost a letter', async () => {
  const site = await serve({ '*': page('found') });
  const text = `Gesch\xe4fte\r\nname;url\r\nCaf\xe9;${site.url}a\r\nBar;${site.url}\xfc\r\n`;
  const list = write('list.csv', Buffer.from(text, 'latin1'));
  const { code, stdout } = await antcrawl(['crawl', '--urls', list, '--no-robots']).exit;
  expect([code, site.paths()]).toEqual([0, ['/a']]);
  expect(parseLines(stdout)).toMatchObject([
    { name: 'Caf\ufffd', title: 'found' },
    { name: 'Bar', error: 'INVALID_URL' },
  ]);
});

it('names a file that is missing', async () => {
  expect(await refusal(batchesOf('nowhere.txt'))).toMatch(/nowhere\.txt.*no such file/);
});
