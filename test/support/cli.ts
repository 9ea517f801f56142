import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const BIN = resolve(import.meta.dirname, '../../dist/cli.js');

/** A folder that is removed when the test ends. */
export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), 'antcrawl-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Starts a program that is killed when the test ends. `exit` gives its code and what it printed. */
export function start(file: string, args: (string | number)[], { cwd = scratch(), env = {}, input = '' } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name));
  const child = spawn(file, args.map(String), { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const exit = once(child, 'close').then(([code]) => ({ code: code as number | null, ...printed }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exit;
  });
  return Object.assign(child, { exit, printed });
}

/** Starts the built CLI. */
export function antcrawl(args: (string | number)[], options?: Parameters<typeof start>[2]) {
  return start(process.execPath, [BIN, ...args], options);
}

export function parseLines(text: string) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
