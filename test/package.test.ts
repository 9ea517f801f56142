import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { antcrawl, parseLines, scratch, start } from './support/cli.ts';
import { page, serve } from './support/site.ts';

const ROOT = resolve(import.meta.dirname, '..');
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** A project with the files that `npm pack` ships, and with only the dependencies that the package declares. */
function installed() {
  const project = scratch();
  const listing = execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], {
    cwd: ROOT,
    stdio: 'pipe',
  });
  const place = (path: string) => {
    mkdirSync(dirname(join(project, 'node_modules', path)), { recursive: true });
    return join(project, 'node_modules', path);
  };
  for (const { path } of JSON.parse(String(listing))[0].files)
    writeFileSync(place(`antcrawl/${path}`), readFileSync(join(ROOT, path)));
  for (const name in manifest.dependencies) symlinkSync(join(ROOT, 'node_modules', name), place(name));
  return project;
}

test('the packed package has a working CLI, library and types', async () => {
  const cwd = installed();
  const demo = await start(process.execPath, [`node_modules/antcrawl/${manifest.bin.antcrawl}`, 'demo'], { cwd }).exit;
  expect([demo.code, parseLines(demo.stdout).length], demo.stderr).toEqual([0, 20]);

  const site = await serve({ '/': page('Home') });
  const script = `import { crawl } from 'antcrawl'; for await (const { title } of crawl('${site.url}')) console.log(title);`;
  for (const name of ['main.mjs', 'main.mts']) writeFileSync(join(cwd, name), script);
  expect(await start(process.execPath, ['main.mjs'], { cwd }).exit).toMatchObject({ code: 0, stdout: 'Home\n' });
  const tsc = [
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    '--strict',
    '--noEmit',
    '--module',
    'nodenext',
    '--types',
    'node',
    'main.mts',
  ];
  expect(await start(process.execPath, tsc, { cwd }).exit).toMatchObject({ code: 0, stdout: '' });
});

test('a plain crawl loads no library of a feature that it does not use', async () => {
  const site = await serve({ '/': page('Home') });
  const { stderr } = await antcrawl(['crawl', site.url], { env: { NODE_DEBUG: 'module,esm' } }).exit;
  const loaded = Object.keys(manifest.dependencies).filter((name) => stderr.includes(`/node_modules/${name}/`));
  expect(loaded).toEqual(['commander', 'lmdb', 'lru-cache']);
});
