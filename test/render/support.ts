import { readdirSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import type { CrawlHop } from '../../src/engine/crawl-hop.ts';
import { CookieJar } from '../../src/fetch/auth/cookie-jar.ts';
import { Client } from '../../src/fetch/client.ts';
import { begin } from '../../src/fetch/next-step.ts';
import { toPage } from '../../src/fetch/to-page.ts';
import { type CrawlOptions, crawlOptions } from '../../src/options/crawl-options.ts';
import { parseOptions } from '../../src/options/parse.ts';
import { withRendering } from '../../src/render/rendering.ts';

export const json = (value: unknown, more = {}) => ({
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
  ...more,
});

export const script = (body: string, headers = {}) => ({
  headers: { 'content-type': 'text/javascript', ...headers },
  body,
});

/** An empty shell whose `code` can `show` something, which also becomes its title. */
export const app = (code: string, more = '') =>
  `<!doctype html><title>empty</title>${more}<div id="root"></div><script>
    const show = (html) => { document.title = html; root.innerHTML = html };
    const get = (...given) => fetch(...given).then((response) => response.text());
    (async () => { ${code} })();
  </script>`;

/** A wire with one browser, which many tests can share. Only the first URL of each call is named. */
export function openRendering() {
  const wire = withRendering(new Client());
  async function render(url: string, options: CrawlOptions = {}, more: Partial<CrawlHop> = {}) {
    const values = { render: 'always', proxy: 'none', timeout: '20s', ...options };
    const settings = parseOptions(crawlOptions, { values, source: 'code' });
    const standingOf = async () => ({ named: false, trusted: false });
    const hop = { url, method: 'GET', settings, named: true, trusted: true, cookies: new CookieJar(), standingOf };
    const reply = await wire.send({ ...hop, purpose: 'page', attempt: 1, ...more });
    return toPage(reply, begin(hop), settings);
  }
  return { render, close: wire.close };
}

export function ownRendering() {
  const rendering = openRendering();
  onTestFinished(rendering.close);
  return rendering;
}

function readProcess(pid: number | string, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const statOf = (pid: number | string) => readProcess(pid, 'stat').replace(/.*\) /, '').split(' ');

export const isRunning = (pid: number) => !['', 'Z'].includes(statOf(pid)[0]);

/** The browser's processes below `parent`, the main one first. Linux only. */
export function browsersUnder(parent: number): { pid: number; isRenderer: boolean }[] {
  const children = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && statOf(name)[1] === String(parent));
  return children
    .filter((pid) => /chrom/.test(readProcess(pid, 'cmdline').split(/[\0 ]/, 1)[0]))
    .flatMap((pid) => [
      { pid: Number(pid), isRenderer: readProcess(pid, 'cmdline').includes('--type=renderer') },
      ...browsersUnder(Number(pid)),
    ]);
}
