// `npm start`: installs and builds what is missing or outdated, and runs the CLI. With no arguments it runs the demo.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const changedAtMs = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Stdout is kept for records.
const run = (command) => execSync(command, { cwd: root, stdio: ['ignore', 2, 2] });

if (changedAtMs('node_modules/.package-lock.json') < changedAtMs('package-lock.json')) {
  run('npm ci --include=dev --ignore-scripts');
}
const sources = readdirSync(join(root, 'src'), { recursive: true }).map((name) => join('src', name));
if (sources.some((path) => changedAtMs(path) > changedAtMs('dist/cli.js'))) run('npm run --silent build');

process.chdir(process.env.INIT_CWD ?? '.');
if (process.argv.length === 2) process.argv.push('demo');
await import('../dist/cli.js');
