import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { antcrawl, parseLines, scratch } from '../support/cli.ts';
import { collect } from '../support/crawl.ts';
import { numbered, page, serve } from '../support/site.ts';

/** Writes each group of records in a commit of its own, and returns the file's text. */
async function written(name: string, ...groups: object[][]) {
  const site = await serve({ '*': { delayMs: 30, body: page('Page') } });
  const output = join(scratch(), 'made', name);
  const routes = {
    page({ request: { depth }, emit, enqueue }) {
      for (const record of groups[depth] ?? []) emit(record);
      if (depth + 1 < groups.length) enqueue(`/${depth}`);
    },
  };
  await collect({ start: site.url, routes }, { output });
  expect(existsSync(`${output}.part`)).toBe(false);
  return readFileSync(output, 'utf8');
}

test('JSON is one array, also with no record', async () => {
  expect(JSON.parse(await written('out.json', [{ a: 1 }, { a: 2 }], [{ a: 3 }]))).toEqual([
    { a: 1 },
    { a: 2 },
    { a: 3 },
  ]);
  expect(JSON.parse(await written('out.JSON', []))).toEqual([]);
});

test('a CSV has a column that only its last record brings', async () => {
  const text = await written('out.csv', [{ a: 1 }], [{ a: null, constructor: [1, { b: 2n ** 60n }] }]);
  expect(text).toBe('\ufeffa,constructor\r\n1,\r\n,"[1,{""b"":1152921504606846976}]"\r\n');
});

test('a CSV holds no formula, in a cell or in its header, and keeps line breaks', async () => {
  const values = ['=1+1', ' @SUM(A1)', '+49 30', '-2+3', 'a;=1', '-4.5', 'two\nlines', ''];
  const text = await written(
    'out.csv',
    values.map((value) => ({ '=name': value })),
  );
  expect(text.split('\r\n').slice(0, -1)).toEqual([
    "\ufeff'=name",
    "'=1+1",
    "' @SUM(A1)",
    "'+49 30",
    "'-2+3",
    '"a;=1"',
    '-4.5',
    '"two\nlines"',
    '""',
  ]);
});

test('a CSV on stdout has the column of the failures that come last', async () => {
  const site = await serve({ '/': page('Home', '/gone') });
  const [header, ...rows] = (await antcrawl(['crawl', site.url, '--format', 'csv']).exit).stdout
    .trimEnd()
    .split('\r\n');
  expect([header.endsWith(',error'), rows.length]).toEqual([true, 2]);
});

test('an earlier output is replaced only by a crawl that did its job, and keeps its link and mode', async () => {
  const site = await serve({ '/': ({ n }) => (n < 2 ? { status: 404 } : page('Home')) });
  const cwd = scratch();
  const [real, link] = [join(cwd, 'real.jsonl'), join(cwd, 'link.jsonl')];
  writeFileSync(real, 'before');
  chmodSync(real, 0o600);
  symlinkSync(real, link);
  expect((await antcrawl(['crawl', site.url, '-o', link], { cwd }).exit).code).toBe(1);
  expect(readFileSync(real, 'utf8')).toBe('before');
  expect((await antcrawl(['crawl', site.url, '-o', link], { cwd }).exit).code).toBe(0);
  expect([
    JSON.parse(readFileSync(real, 'utf8')).title,
    lstatSync(link).isSymbolicLink(),
    statSync(real).mode & 0o777,
  ]).toEqual(['Home', true, 0o600]);
});

test.each(['.', 'table.xlsx'])('the output %s is refused before anything is fetched', async (output) => {
  const site = await serve({});
  const { code, stderr } = await antcrawl(['crawl', site.url, '-o', output]).exit;
  expect([code, site.load.connections, stderr]).toEqual([2, 0, expect.stringContaining('Cannot write')]);
});

test('a reader that closes the pipe ends the crawl quietly', async () => {
  const site = await serve(numbered(50_000, 2));
  const child = antcrawl(['crawl', site.url]);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await child.exit).toMatchObject({ code: 0, stderr: '' });
  expect(site.hits.length).toBeLessThan(10_000);
});

test('stdout holds only records, whatever a route logs or forgets to await', async () => {
  const site = await serve(numbered(20));
  const cwd = scratch();
  const route = `({ page, emit, follow }) { console.log('noise'); Promise.reject(new Error('stray')); emit({ title: page.title }); follow(); }`;
  writeFileSync(join(cwd, 'recipe.mjs'), `export default { start: '${site.url}', routes: { page${route} } };`);
  const { code, stdout, stderr } = await antcrawl(['crawl', 'recipe.mjs'], { cwd }).exit;
  expect([code, parseLines(stdout).length, stderr]).toEqual([0, 20, expect.stringMatching(/noise.*stray/s)]);
});
