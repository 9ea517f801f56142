import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { placeOf } from '../../src/keep/file-name.ts';
import { scratch } from '../support/cli.ts';
import { collect, startCrawl } from '../support/crawl.ts';
import { page, serve } from '../support/site.ts';

const pathOf = (url: string, type = 'text/html') => placeOf({ url: new URL(url).href, method: 'GET' }, type).join('/');

test('names mirror the URLs', () => {
  expect(pathOf('https://example.com/docs/3.11/intro.html')).toBe('example.com/docs/3.11/intro.html');
  expect(pathOf('http://example.com:8080/docs/')).toBe('example.com@8080/docs/index~.html');
  expect(pathOf('https://example.com/文/Logo?size=2', 'image/svg+xml')).toMatch(
    /^example\.com\/文~\w+\/Logo_size=2~\w+\.svg$/,
  );
});

test('names never clash, whatever the case, and are valid on Windows', () => {
  const piece = fc.constantFrom(
    'a',
    'A',
    '%61',
    '.',
    '..',
    '%2e%2e%2f',
    '/',
    '/',
    '?',
    '~',
    'index',
    '.html',
    'con',
    'NUL',
    '%20',
    ':',
    '*',
    '%5C',
    '%00',
    'é',
    'e\u0301',
    '𝒜'.repeat(70),
  );
  const url = fc.tuple(
    fc.constantFrom('http://a.test', 'https://a.test', 'https://a.test:80', 'https://con.test', 'http://[::1]'),
    fc.array(piece, { maxLength: 6 }),
  );
  const urls = new Set(
    fc.sample(url, { seed: 3, numRuns: 20_000 }).map(([site, pieces]) => new URL(`${site}/${pieces.join('')}`).href),
  );
  const files = new Set([...urls].map((each) => pathOf(each).normalize('NFD').toLowerCase()));
  expect(files.size).toBe(urls.size);
  const faults = [...files].filter((file) =>
    file
      .split('/')
      .some(
        (name, index, names) =>
          /^$|^\.|[. ]$|[<>:"\\|?*\p{Cc}]|^(con|nul)(\.|$)/u.test(name) ||
          Buffer.byteLength(name) > 255 ||
          (index > 0 && files.has(names.slice(0, index).join('/'))),
      ),
  );
  expect(faults).toEqual([]);
});

test('pages and other bodies are saved as they came, and errors are not', async () => {
  const image = Buffer.alloc(3 << 20, 7);
  const site = await serve({
    '/': page('Home', '/a.png', '/gone'),
    '/a.png': { headers: { 'content-type': 'image/png' }, body: image },
  });
  const save = scratch();
  const { at } = await collect(site.url, { save, types: '*/*' });
  expect(readFileSync(resolve(String(at('/a.png')?.file))).equals(image)).toBe(true);
  expect(
    readdirSync(save, { recursive: true })
      .map((name) => String(name).replace(/@\d+/, ''))
      .sort(),
  ).toEqual(['127.0.0.1', '127.0.0.1/a.png', '127.0.0.1/index~.html']);
});

test('a download that a crash cut short leaves no file, and nothing of it after the next run', async () => {
  const site = await serve({
    '/a.zip': ({ n }, response) => {
      response.writeHead(200, { 'content-type': 'application/zip', 'content-length': 4 }).write('PK');
      if (n > 1) response.end('..');
    },
  });
  const cwd = scratch();
  const args = [`${site.url}a.zip`, '--save', 'saved', '--types', '*/*'];
  const names = () => readdirSync(join(cwd, 'saved'), { recursive: true }).join();
  const child = startCrawl(args, cwd);
  await site.reached(1);
  await expect.poll(names).toMatch(/\.part\b/);
  child.kill('SIGKILL');
  await child.exit;
  expect(names()).not.toContain('a.zip');
  const { records } = await startCrawl(args, cwd).result();
  expect([readFileSync(join(cwd, records[0].file), 'utf8'), names()]).toEqual([
    'PK..',
    expect.not.stringContaining('part'),
  ]);
});

test('a folder that cannot be written ends the crawl, and fails no page', async () => {
  const site = await serve({ '/': page('Home') });
  const [save, state] = [scratch(), scratch()];
  writeFileSync(join(save, `127.0.0.1@${site.port}`), '');
  await expect(collect(site.url, { save, state })).rejects.toMatchObject({
    code: 'STATE',
    message: expect.stringContaining(save),
  });
  expect((await collect(site.url, { save: scratch(), state })).titles).toEqual(['Home']);
});
