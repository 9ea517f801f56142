import { describe, expect, test } from 'vitest';
import { describe as describeOption } from '../../src/cli/flags.ts';
import { crawlOptions } from '../../src/options/crawl-options.ts';
import type { Source } from '../../src/options/kinds.ts';
import type { Option } from '../../src/options/option.ts';
import { parseOptions } from '../../src/options/parse.ts';
import { antcrawl } from '../support/cli.ts';
import { serve } from '../support/site.ts';

const parsed = (source: Source, values: object) => parseOptions(crawlOptions, { source, values });

describe('a value', () => {
  test.each([
    ['flag', { delay: '1.5' }, { delay: 1500 }],
    ['code', { delay: 1.5 }, { delay: 1.5 }],
    ['file', { delay: 0 }, { delay: 0 }],
    ['file', { delay: '2 H' }, { delay: 7_200_000 }],
    ['flag', { maxSize: '1.5MB' }, { maxSize: 1_572_864 }],
    ['code', { maxSize: 100 }, { maxSize: 100 }],
    ['file', { http: 1, 'max-pages': 3 }, { http: '1.0', maxPages: 3 }],
    ['code', { header: ['A: 1', 'a: 2'] }, { headers: { a: '1, 2' } }],
    ['flag', { retryStatus: ['403, 404', '409'] }, { retryStatus: [403, 404, 409] }],
    ['flag', { maxFailures: '2.5%' }, { maxFailures: { percent: 2.5 } }],
    ['code', { body: '@not-a-file' }, { body: '@not-a-file' }],
  ] as const)('from a %s: %j', (source, values, expected) => {
    expect(parsed(source, values)).toMatchObject(expected);
  });

  test.each([
    ['file', { delay: 5 }, /delay: expected a duration with its unit/],
    ['flag', { timeout: '0' }, /--timeout: expected more than 0/],
    ['flag', { maxTime: '30d' }, /at most 24d/],
    ['flag', { concurrency: '1.5' }, /--concurrency: expected a whole number/],
    ['code', { robots: 'no' }, /robots: expected true or false/],
    ['flag', { exclude: ['re:('] }, /--exclude: Invalid regular expression/],
    ['flag', { state: 'postgres://me:secret@host' }, /^(?!.*secret).*redis:/],
    ['flag', { state: 'queue:6379' }, /write redis:\/\/queue:6379/],
    ['code', { maxDeph: 1 }, /Did you mean 'maxDepth'/],
  ] as const)('from a %s is refused: %j', (source, values, message) => {
    expect(() => parsed(source, values)).toThrow(message);
  });
});

test('a later layer replaces an option, but adds to the headers', () => {
  const recipe = { source: 'file', values: { headers: { a: '1', b: '1' }, exclude: '/a' } } as const;
  const flags = { source: 'flag', values: { headers: ['B: 2'], exclude: ['/b'] } } as const;
  expect(parseOptions(crawlOptions, recipe, flags)).toMatchObject({ headers: { a: '1', b: '2' }, exclude: ['/b'] });
});

test('bad usage is exit code 2, with the nearest flag and no stack', async () => {
  const { code, stderr } = await antcrawl(['crawl', 'http://127.0.0.1:1/', '--max-page', '3']).exit;
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^(?!.*\n\s+at ).*Did you mean --max-pages/s)]);
});

test('a URL after --dashboard is no port', async () => {
  const site = await serve({ '/': 'Home' });
  expect(await antcrawl(['crawl', '--dashboard', site.url]).exit).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('dashboard is at'),
  });
});

test('--help into a closed pipe ends quietly', async () => {
  const child = antcrawl(['crawl', '--help']);
  child.stdout.destroy();
  expect(await child.exit).toMatchObject({ code: 0, stderr: '' });
});

test('--help is grouped, and has examples', async () => {
  const { code, stdout } = await antcrawl(['crawl', '--help']).exit;
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/\nScope:.*\nPace:.*--no-output.*\nRetries:.*\nExamples:/s),
  ]);
});

// `npx vitest run -u test/options` writes the page anew.
test('docs/options.md is what the schema says', async () => {
  const groups = new Map<string, string[]>();
  for (const [name, option] of Object.entries<Option>(crawlOptions)) {
    const help = describeOption(option).replace(/--[a-z][\w-]*/g, '`$&`');
    const cells = [`\`${option.flag}\``, `\`${name}\``, help, option.shapesResult ? 'yes' : ''];
    const row = `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
    groups.set(option.group, [...(groups.get(option.group) ?? []), row]);
  }
  const tables = [...groups].map(
    ([group, rows]) =>
      `## ${group}\n\n| Flag | Key | Meaning | Shapes the result |\n|---|---|---|---|\n${rows.join('\n')}\n`,
  );
  await expect([INTRODUCTION, ...tables].join('\n')).toMatchFileSnapshot('../../docs/options.md');
});

const INTRODUCTION = `# Options

<!-- Generated from src/options/ by test/options/options.test.ts. -->

Each option is a flag, and under its key also a recipe key and a library option. Flags and library options override a
recipe. \`antcrawl fetch\`, \`fetchPage\` and a single request's \`options\` take those from [Request](#request) on.

- A duration is \`500ms\`, \`30s\`, \`5m\`, \`2h\` or \`1d\`. A bare number is seconds as a flag and milliseconds in code, and is
  refused in YAML and JSON unless it is 0.
- A size is \`512kb\`, \`32mb\` or \`2gb\`, in powers of 1024, or a number of bytes.
- A flag that can be repeated is a list under its key. \`headers\`, \`form\` and \`fields\` can also be objects.
- \`--no-robots\` is \`robots: false\`, and \`--no-output\` is \`output: false\`, which is the library's default.
- A path is relative to the working folder, also in a recipe.
- An option that shapes the result tells one crawl from another: without \`--state\`, changing it begins a new crawl.
`;
