import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { antcrawl, parseLines, scratch, start } from '../support/cli.ts';
import { collect } from '../support/crawl.ts';
import { lacks } from '../support/programs.ts';
import { type Hit, page, serve } from '../support/site.ts';
import { app, browsersUnder, isRunning, ownRendering } from './support.ts';

const ROOT = resolve(import.meta.dirname, '../..');

describe('before anything is fetched', () => {
  it.each([
    [{ waitFor: 'h1' }, /--wait-for needs --render/],
    [{ render: 'auto', waitFor: 'h1 >' }, /not a valid CSS selector/],
    [{ render: 'auto', browser: '/no/chrome' }, /--browser names '\/no\/chrome'/],
    [{ options: { waitFor: 'h1' } }, /waitFor needs a browser/],
    [{ options: { render: 'always', waitFor: '[' } }, /not a valid CSS selector/],
    [{ options: { render: 'always' }, browser: '/no/chrome' }, /--browser names/],
  ])('refuses %j', async ({ options, ...own }: Record<string, unknown>, message) => {
    const site = await serve({});
    await expect(collect({ start: { url: site.url, options }, ...own })).rejects.toThrow(message);
    expect(site.load.connections).toBe(0);
  });

  it.skipIf(process.platform !== 'linux')('says how to get a browser', async () => {
    const site = await serve({});
    const env = { PATH: '', CHROME_PATH: '', PLAYWRIGHT_BROWSERS_PATH: scratch() };
    const { code, stderr } = await antcrawl(['crawl', site.url, '--render', 'auto'], { env }).exit;
    expect([code, site.load.connections]).toEqual([2, 0]);
    expect(stderr).toContain('apt install chromium');
  });

  it('says how to get playwright-core', async () => {
    const [site, copy] = [await serve({}), scratch()];
    for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    mkdirSync(join(copy, 'node_modules'));
    for (const name of readdirSync(join(ROOT, 'node_modules')).filter((name) => name !== 'playwright-core')) {
      symlinkSync(join(ROOT, 'node_modules', name), join(copy, 'node_modules', name));
    }
    const args = [join(copy, 'dist/cli.js'), 'crawl', site.url, '--render', 'auto'];
    const { code, stderr } = await start(process.execPath, args, { env: { NODE_PATH: '' } }).exit;
    expect([code, site.load.connections]).toEqual([2, 0]);
    expect(stderr).toContain('npm install playwright-core');
  });
});

describe.skipIf(lacks('chromium'))('a crawl', () => {
  it('renders only shells, and holds their scripts to its scope, host limit and pace', async () => {
    const other = await serve({}, '127.0.0.2');
    const site = await serve({
      '/': `${page('home', '/a', '/b', '/leaves', '/check')}<script>fetch('/ran')</script>`,
      '/a': app(`show((await Promise.all([1, 2, 3].map((n) => get('/api?' + n)))).join(''))`),
      '/b': app(`await get('/api'); show('<a href=/found>b</a>')`),
      '/leaves': app(`location = '${other.url}'`),
      '/check': ({ headers }: Hit) =>
        headers.cookie ? page('passed') : app(`document.cookie = 'ok=1'; location.reload()`),
      '/found': page('found'),
      '*': { body: 'a', delayMs: 20 },
    });
    const { titles } = await collect(site.url, { render: 'auto', hostConcurrency: 1, delay: 100 });
    expect(titles).toEqual(['<a href=/found>b</a>', 'aaa', 'found', 'home', 'passed']);
    expect([site.count('/ran'), other.load.connections, site.load.peak]).toEqual([0, 0, 1]);
    const times = site.hits.filter(({ path }) => path === '/a' || path.startsWith('/api?')).map(({ atMs }) => atMs);
    expect(times[3] - times[0]).toBeGreaterThan(250);
  });

  it('saves the rendered page, archives the served one, and renders again from the cache alone', async () => {
    const site = await serve({ '/': app(`show('<h1>' + (await get('/api')) + '</h1>')`), '/api': 'late' });
    const cwd = scratch();
    const flags = ['crawl', site.url, '--render', 'always', '--markdown', '--cache', 'cache'];
    const first = await antcrawl([...flags, '--save', 'saved', '--warc', 'site.warc.gz'], { cwd }).exit;
    const [{ file, markdown }] = parseLines(first.stdout);
    expect(markdown).toContain('# late');
    expect(readFileSync(join(cwd, file), 'utf8')).toContain('<div id="root"><h1>late</h1></div>');
    const archive = gunzipSync(readFileSync(join(cwd, 'site.warc.gz'))).toString();
    for (const text of ['<div id="root"></div>', `Target-URI: ${site.url}api`]) expect(archive).toContain(text);
    const asked = site.hits.length;
    const replayed = await antcrawl([...flags, '--replay'], { cwd }).exit;
    expect([parseLines(replayed.stdout)[0].markdown, site.hits.length]).toEqual([markdown, asked]);
  });

  it("shows scripts an earlier page's cookies, but for the HttpOnly ones", async () => {
    const site = await serve({
      '/': { body: page('home', '/app'), headers: { 'set-cookie': ['session=1; HttpOnly', 'theme=dark'] } },
      '/app': app('show(document.cookie)'),
    });
    expect((await collect(site.url, { render: 'auto' })).titles).toEqual(['home', 'theme=dark']);
  });

  it('ends with the reason when the browser does not start', async () => {
    const site = await serve({ '/': app('') });
    await expect(collect(site.url, { render: 'auto', browser: 'false' })).rejects.toThrow(/did not start/);
  });

  it('runs the recipe of docs/rendering.md', async () => {
    const site = await serve({
      '/about': '<h1>About</h1><script>document.querySelector("h1").remove()</script>',
      '/deals': app(`setTimeout(() => show('<h1 class=deal>Deals</h1>'), 50)`),
    });
    const cwd = scratch();
    const [, recipe] = /```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/rendering.md'), 'utf8')) ?? [];
    writeFileSync(join(cwd, 'shop.yaml'), recipe.replaceAll('https://shop.example', site.origin));
    const { stdout } = await antcrawl(['crawl', 'shop.yaml'], { cwd }).exit;
    expect(
      parseLines(stdout)
        .map(({ title }) => title)
        .sort(),
    ).toEqual(['About', 'Deals']);
  });
});

describe.skipIf(lacks('chromium') || process.platform !== 'linux')('the browser', () => {
  it('is replaced after a crash of a tab or of the whole, and the page is still delivered', async () => {
    const site = await serve({
      '/': app(`show(await get('/api'))`),
      '/api': ({ n }: Hit) => {
        const all = browsersUnder(process.pid);
        if (n > 2) return 'done';
        for (const { pid } of n === 1 ? all.filter(({ isRenderer }) => isRenderer) : [all[0]])
          process.kill(pid, 'SIGKILL');
      },
    });
    const { render, close } = ownRendering();
    expect((await render(site.url)).title).toBe('done');
    const pids = browsersUnder(process.pid).map(({ pid }) => pid);
    await close();
    await expect.poll(() => pids.filter(isRunning), { timeout: 20_000 }).toEqual([]);
  });

  it.each([['SIGKILL'], ['SIGINT', 'SIGTERM']] as NodeJS.Signals[][])('does not outlive %s', async (...signals) => {
    const site = await serve({ '/': app(`await get('/api'); for (;;);`), '/api': 'spin' });
    const child = antcrawl(['crawl', site.url, '--render', 'always'], { env: { npm_execpath: '' } });
    await site.reached(2);
    const pids = browsersUnder(child.pid as number).map(({ pid }) => pid);
    expect(pids.length).toBeGreaterThan(1);
    for (const signal of signals) child.kill(signal);
    await child.exit;
    await expect.poll(() => pids.filter(isRunning), { timeout: 20_000 }).toEqual([]);
  });
});
