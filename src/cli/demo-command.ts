import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type DemoSite, EXAMPLES_PORT, startDemoSite } from '../demo/site.ts';
import { CrawlError, messageOf } from '../errors.ts';
import { integer } from '../options/kinds.ts';
import { runCrawl } from './crawl-command.ts';
import { onInterrupt } from './interrupt.ts';

const NEXT_STEPS = `
Each page of the demo site became a record. Its broken link is there on purpose. Next:

  antcrawl crawl https://your.site -o pages.jsonl    crawl a site; run it again to resume
  antcrawl demo --serve                              keep the demo site up, and try extraction on it
  antcrawl crawl --help                              see every option
`;

function thingsToTry(url: string): string {
  return `The demo site is at ${url} until you press Ctrl-C. In another terminal, try:

  antcrawl crawl ${url} -o pages.csv
  antcrawl crawl ${url}shop/ --follow a.next --each .product --field name=h2 --field link=a@href
`;
}

async function serve(port: unknown): Promise<number> {
  let site: DemoSite;
  try {
    site = await startDemoSite(port === true ? EXAMPLES_PORT : integer(0, 65535).parse(port as number, 'flag'));
  } catch (cause) {
    const mend = (cause as NodeJS.ErrnoException).code ? '. Name another port, or 0 for any that is free.' : '';
    throw new CrawlError('INVALID_OPTIONS', `--serve: ${messageOf(cause)}${mend}`, { cause });
  }
  const interrupted = new Promise<void>((resolve) => onInterrupt(resolve));
  process.stderr.write(thingsToTry(site.url));
  await interrupted;
  await site.close();
  return 0;
}

/** `antcrawl demo`: crawls the bundled site, or with `--serve` only serves it. Returns the exit code. */
export async function runDemo({ serve: port, ...flags }: Record<string, unknown>): Promise<number> {
  if (port !== undefined) return serve(port);
  const site = await startDemoSite();
  const state = mkdtempSync(join(tmpdir(), 'antcrawl-demo-'));
  // A second Ctrl-C ends the process without passing through `finally`.
  process.once('exit', () => rmSync(state, { recursive: true, force: true }));
  try {
    // A proxy from the environment could not reach this machine's loopback.
    const code = await runCrawl([site.url], { state, proxy: ['none'], ...flags }, { keepsState: false });
    if (code === 0 && !flags.quiet) process.stderr.write(NEXT_STEPS);
    return code;
  } finally {
    await site.close();
  }
}
