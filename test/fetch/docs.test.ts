import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { start } from '../support/cli.ts';
import { page, serve } from '../support/site.ts';

it('runs the example of docs/fetching.md', async () => {
  const site = await serve({ '/': page('home', '/a', '/missing'), '/a': 'a' });
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync('docs/fetching.md', 'utf8'));
  const script = example.replace(/http:\/\/[^']+/, site.url);
  const exit = await start(process.execPath, ['--input-type=module', '-e', script], { cwd: process.cwd() }).exit;
  expect(exit).toEqual({ code: 0, stdout: '200 2\n1\n', stderr: '' });
});
