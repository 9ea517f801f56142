import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { EXAMPLES_PORT, startDemoSite } from '../src/demo/site.ts';
import { antcrawl, BIN, parseLines, scratch, start } from './support/cli.ts';
import { lacks } from './support/programs.ts';
import { startRedis } from './support/redis.ts';

const ROOT = resolve(import.meta.dirname, '..');
const site = await startDemoSite();
afterAll(() => site.close());

/** A file of the project, with this test's site in place of the one that `demo --serve` starts. */
const read = (path: string) =>
  readFileSync(join(ROOT, path), 'utf8').replaceAll(`http://127.0.0.1:${EXAMPLES_PORT}/`, site.url);

const shell = (command: string, cwd: string) =>
  start('sh', ['-ec', command.replaceAll('antcrawl ', `'${process.execPath}' '${BIN}' `)], { cwd }).exit;

/** Runs the command at the top of an example, far from any node_modules. */
async function runExample(name: string, prefix = '') {
  const [cwd, source] = [scratch(), read(`examples/${name}`)];
  mkdirSync(join(cwd, 'examples'));
  writeFileSync(join(cwd, 'examples', name), source);
  const [command, file] = /antcrawl crawl \S+(?: -o (\S+))?/.exec(source);
  const { code, stdout, stderr } = await shell(prefix + command, cwd);
  return { code, stderr, output: file ? readFileSync(join(cwd, file), 'utf8') : stdout };
}

const rowsOf = (csv: string) => parse(csv, { bom: true, columns: true });

describe('the examples', () => {
  it('are all listed, and those in TypeScript compile', async () => {
    for (const name of readdirSync(join(ROOT, 'examples')).filter((name) => /\.(ts|yaml)$/.test(name))) {
      expect(read('examples/README.md')).toContain(`(${name})`);
    }
    const tsc = start(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'examples'], { cwd: ROOT });
    expect(await tsc.exit).toMatchObject({ code: 0, stdout: '' });
  });

  it('turn a shop into a table', async () => {
    const { code, output } = await runExample('shop.yaml');
    expect([code, rowsOf(output).length]).toEqual([0, 10]);
    expect(rowsOf(output)).toContainEqual({
      url: `${site.url}shop/3`,
      name: 'Aphid ranch',
      price: '1299',
      tags: '["farming","sweet"]',
      image: `${site.url}ant.svg`,
      sku: 'ANT-103',
      badge: 'Sale',
    });
  });

  it('page through an API', async () => {
    const { output } = await runExample('api.yaml');
    expect(JSON.parse(output).map(({ id }) => id)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  });

  it('find the broken link', async () => {
    const { code, output } = await runExample('link-check.yaml');
    expect(code).toBe(3);
    expect(rowsOf(output).filter(({ error }) => error)).toMatchObject([
      { url: `${site.url}missing`, status: '404', referrer: site.url },
    ]);
  });

  it("log in and read the members' pages, but not with a wrong password", async () => {
    const goods = parseLines((await runExample('login.ts')).output).map((record) => record.goods);
    expect(goods.sort()).toEqual(['1 rain door', '12 trail markers', '3 sugar crumbs']);
    expect(await runExample('login.ts', 'DEMO_PASSWORD=salt ')).toMatchObject({
      output: '',
      stderr: expect.stringContaining('HTTP_STATUS'),
    });
  });

  it('visit each of a graph of people once', async () => {
    const names = parseLines((await runExample('people.ts')).output).map(({ name }) => name);
    expect([names.length, new Set(names).size]).toEqual([30, 30]);
  });
});

it.each(['README.md', 'docs/recipes.md', 'docs/guide.md', 'docs/library.md'])(
  'runs %s: its commands succeed, and print the records shown',
  async (name) => {
    const cwd = scratch();
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(ROOT, join(cwd, 'node_modules/antcrawl'));
    let printed = '';
    for (const [, language, text] of read(name).matchAll(/^```(\w+)\n(.*?)^```/gms)) {
      if (language === 'json') expect(printed).toContain(JSON.stringify(JSON.parse(text)));
      else if (language !== 'sh') writeFileSync(join(cwd, /^\W+ (\S+)\n/.exec(text)[1]), text);
      else {
        const { code, stdout, stderr } = await shell(text, cwd);
        expect(code, stderr).toBe(0);
        printed = stdout;
      }
    }
  },
);

it.skipIf(lacks('redis-server'))("runs docs/fleet.md's commands, on its server and as its ACL user", async () => {
  const [cwd, manual] = [scratch(), read('docs/fleet.md')];
  const redis = await startRedis({ args: /^redis-server (.*)/m.exec(manual)[1].split(' ') });
  await redis.call('acl', .../^ACL (.*)/m.exec(manual)[1].split(' '));
  mkdirSync(join(cwd, 'examples'));
  writeFileSync(join(cwd, 'examples/people.ts'), read('examples/people.ts'));
  const [, commands] = /```sh\n(.*?)```/s.exec(manual);
  const address = `antcrawl:PASSWORD@127.0.0.1:${redis.port}`;
  const { code, stdout, stderr } = await shell(commands.replaceAll('queue:6379', address), cwd);
  expect(code, stderr).toBe(0);
  expect(stdout.match(/^\{"name"/gm)).toHaveLength(30);
});

it.skipIf(lacks('redis-server'))(
  'runs a YAML example on threads and Redis, with saved pages and an archive',
  async () => {
    const [cwd, redis] = [scratch(), await startRedis()];
    writeFileSync(join(cwd, 'shop.yaml'), read('examples/shop.yaml'));
    const flags = ['--threads', 2, '--state', redis.url, '--save', 'saved', '--warc', 'shop.warc.gz'];
    const records = parseLines((await antcrawl(['crawl', 'shop.yaml', ...flags], { cwd }).exit).stdout);
    const archive = gunzipSync(readFileSync(join(cwd, 'shop.warc.gz'))).toString();
    expect(records).toHaveLength(10);
    for (const { url, name, file } of records) {
      expect(readFileSync(join(cwd, file), 'utf8')).toContain(name);
      // One request and one response.
      expect(archive.split(`Target-URI: ${url}\r\n`).length - 1).toBe(2);
    }
  },
);

it('points to crawl when the command is left out', async () => {
  const { code, stderr } = await antcrawl([site.url]).exit;
  expect([code, stderr]).toEqual([2, expect.stringContaining('antcrawl crawl URL')]);
});

it('has no link between the pages that leads nowhere', () => {
  const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
  const anchorOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, '')
      .replaceAll(' ', '-');
  for (const page of [...pages.map((name) => `docs/${name}`), 'examples/README.md']) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\(([\w./-]*)(?:#([^)]+))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect.soft(existsSync(join(ROOT, target)), `${page}: ${link}`).toBe(true);
      if (anchor)
        expect
          .soft(
            read(target)
              .match(/^#+ .*/gm)
              .map(anchorOf),
            `${page}: ${link}`,
          )
          .toContain(anchor);
    }
  }
});

describe('demo', () => {
  it('crawls the site whatever the proxy, leaves nothing behind, and says what to try next', async () => {
    const cwd = scratch();
    const { code, stdout, stderr } = await antcrawl(['demo'], { cwd, env: { TMPDIR: cwd, HTTP_PROXY: site.url } }).exit;
    const titles = parseLines(stdout).map(({ title }) => title);
    expect([code, readdirSync(cwd)]).toEqual([0, []]);
    expect(titles).toEqual(
      expect.arrayContaining(['蚂蚁之家', 'Worth a second try', 'About the Anthill', 'Royal chamber']),
    );
    expect(titles).not.toContain('The nursery');
    expect(stderr).toContain('antcrawl demo --serve');
  });

  it('serves until Ctrl-C, and the commands that it suggests work', async () => {
    const demo = antcrawl(['demo', '--serve', 0]);
    await vi.waitUntil(() => demo.printed.stderr.includes('--each'), { timeout: 30_000 });
    for (const command of demo.printed.stderr.match(/antcrawl .*/g)) {
      expect((await shell(command, scratch())).code, command).toBe(0);
    }
    demo.kill('SIGINT');
    expect((await demo.exit).code).toBe(0);
  });

  it('says so when its port is taken', async () => {
    const { stderr } = await antcrawl(['demo', '--serve', new URL(site.url).port]).exit;
    expect(stderr).toMatch(/INVALID_OPTIONS.*another port/s);
  });
});
