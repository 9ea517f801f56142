import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { BENCH, ROOT } from './paths.mjs';

/** The program or file that shows each Debian package to be installed. */
const SIGNS = {
  'apache2-doc': '/usr/share/doc/apache2-doc/manual',
  chromium: 'chromium',
  nginx: 'nginx',
  openssl: 'openssl',
  'postgresql-doc-15': '/usr/share/doc/postgresql-doc-15/html',
  'python3-scrapy': '/usr/lib/python3/dist-packages/scrapy',
  'python3.11-doc': '/usr/share/doc/python3.11/html',
  'redis-server': 'redis-server',
  'sqlite3-doc': '/usr/share/doc/sqlite3',
  'util-linux': 'prlimit',
  wget2: 'wget2',
};

/** Where a package has put its program or its pages, if it is installed. */
export function locate(name) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => resolve(folder, SIGNS[name])).find(existsSync);
}

export function missingPackages(names) {
  return [...new Set(names)].filter((name) => !locate(name));
}

export function installPeers() {
  const [lock, installed] = [join(BENCH, 'package-lock.json'), join(BENCH, 'node_modules/.installed-lock.json')];
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(lock))) return;
  install(BENCH);
  copyFileSync(lock, installed);
}

export function build() {
  if (!existsSync(join(ROOT, 'node_modules'))) install(ROOT);
  execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: ROOT, stdio: ['ignore', 2, 2] });
}

/** Keeps to the lock file. `npm ci` refuses ours, which lists spider-rs for one platform only. */
function install(cwd) {
  execFileSync('npm', ['install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund'], {
    cwd,
    stdio: ['ignore', 2, 2],
  });
}
