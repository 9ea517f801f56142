// Real sites: Debian's documentation packages, under one index page.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { WORK } from '../harness/paths.mjs';
import { locate } from '../harness/set-up.mjs';
import { serveFolder } from '../servers/nginx.mjs';

export const MANUALS = ['python3.11-doc', 'postgresql-doc-15', 'apache2-doc'];

/** What every contender takes from a page in the workload of CSS fields. */
export const FIELDS = { title: 'title', heading: 'h1, h2', lead: 'p' };

/** Serves the packages' pages. `pages` maps the path of each page that links reach to its {@link FIELDS}. */
export async function serveManuals(bench, { packages = MANUALS, secure } = {}) {
  // A new version of a package, or of this file, gets a new copy.
  const versions = packages.map((name) => statSync(locate(name)).ctimeMs);
  const stamp = createHash('sha256')
    .update(`${versions}${readFileSync(import.meta.filename)}`)
    .digest('hex');
  const root = join(WORK, `manuals-${stamp.slice(0, 8)}`);
  const survey = `${root}.json`;
  if (!existsSync(survey)) {
    console.error(`  copying and reading ${packages.join(', ')}, once`);
    copy(packages, root);
    writeFileSync(survey, JSON.stringify([...(await surveyAndCompress(root))]));
  }
  const pages = new Map(JSON.parse(readFileSync(survey, 'utf8')));
  const maxPages = bench.scale < 1 ? bench.scaled(pages.size) : undefined;
  return { ...(await serveFolder(bench, root, { secure })), pages, maxPages };
}

function copy(packages, root) {
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root);
  // Debian's own .gz files would be pages only where gzip is on.
  const filter = (path) => existsSync(path) && !path.endsWith('.html.gz');
  for (const name of packages) {
    cpSync(locate(name), join(root, name), { recursive: true, dereference: true, filter });
  }
  const links = packages.map((name) => `<p><a href="/${name}/index.html">${name}</a></p>`);
  writeFileSync(join(root, 'index.html'), `<!doctype html><title>Manuals</title>${links.join('')}`);
}

/** Walks the links on disk, with no code of ours, to learn what a crawl must find. Leaves a `.gz` beside each page. */
async function surveyAndCompress(root) {
  const { loadBuffer } = await import('cheerio');
  const origin = 'http://manuals.invalid';
  const pages = new Map();
  const seen = new Set(['/']);
  for (const path of seen) {
    const url = new URL(path, origin);
    const file = join(root, decodeURIComponent(url.pathname).replace(/\/$/, '/index.html'));
    if (!existsSync(file)) continue;
    // nginx redirects a folder's name to the folder.
    if (statSync(file).isDirectory()) seen.add(`${url.pathname}/`);
    if (!file.endsWith('.html')) continue;
    const bytes = readFileSync(file);
    writeFileSync(`${file}.gz`, gzipSync(bytes));
    const $ = loadBuffer(bytes, { encoding: { defaultEncoding: 'utf-8' } });
    const fields = Object.entries(FIELDS).map(([name, selector]) => [name, squeezed($(selector).first().text())]);
    pages.set(path, Object.fromEntries(fields));
    for (const { attribs } of $('a[href], area[href]')) {
      const link = URL.canParse(attribs.href, url) && new URL(attribs.href, url);
      if (link?.origin === origin) seen.add(link.pathname + link.search);
    }
  }
  return pages;
}

/** Tools differ in where they put white space. */
const squeezed = (text) => (text ?? '').replace(/\s+/g, '');

/** Makes a function that checks the named fields of a record and gives its path. Broken links and files give none. */
export function surveyedPage({ pages }, ...fields) {
  return (record) => {
    if (record.error || (record.contentType ?? 'text/html') !== 'text/html') return undefined;
    const { pathname, search } = new URL(record.url);
    const path = pathname + search;
    for (const name of fields) {
      assert.ok(squeezed(record[name]) === pages.get(path)?.[name], `${path} has the ${name} "${record[name]}"`);
    }
    return path;
  };
}
