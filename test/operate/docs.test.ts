import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../support/cli.ts';
import { brokenSite, commandsOn } from './support.ts';

const manual = readFileSync(new URL('../../docs/operating.md', import.meta.url), 'utf8');
const blocks = (language: string) =>
  [...manual.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);

async function crawled() {
  const commands = commandsOn();
  await commands.run('crawl', (await brokenSite()).url, '--retries', 0);
  return commands;
}

test("the manual's commands run", async () => {
  const { run, read } = await crawled();
  const lines = blocks('sh').flatMap((code) => code.trim().split('\n'));
  // After a retry the crawl is unfinished, and a follower would wait for it.
  for (const isRetry of [false, true]) {
    const group = lines.filter((line) => line.includes('retry') === isRetry);
    const results = await Promise.all(group.map((line) => run(...line.split(' ').slice(1))));
    expect(new Set(results.map(({ code }) => code))).toEqual(new Set([0]));
  }
  expect(read('pages.csv')).toContain('TRUNCATED');
});

test("the manual's program runs", async () => {
  const { cwd } = await crawled();
  const library = new URL('../../dist/index.js', import.meta.url);
  writeFileSync(join(cwd, 'program.mjs'), blocks('js')[0].replace("'antcrawl'", `'${library}'`));
  const { stdout } = await start(process.execPath, ['program.mjs'], { cwd }).exit;
  expect(stdout).toMatch(/2 done, 2 failed, 1 queued again\n$/);
});
