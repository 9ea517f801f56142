import { describe, expect, test } from 'vitest';
import { antcrawl, BIN, parseLines, start } from '../support/cli.ts';
import { allTitles, startCrawl, titlesOf } from '../support/crawl.ts';
import { lacks } from '../support/programs.ts';
import { until } from '../support/redis.ts';
import { page, serve } from '../support/site.ts';
import { gatedSite } from './support.ts';

const CLEAR_LINE = '\r\x1b[K';

test('off a terminal, progress is a plain line, and --quiet has none', async () => {
  const [site, other] = [await gatedSite(200, 20), await gatedSite(200, 20)];
  const quiet = antcrawl(['crawl', other.url, '--quiet']);
  await other.reached(21);
  const child = startCrawl([site.url]);
  await until(() => /^[\d.]+s: 20 done, \d+ to do, [\d.]+\/s \| host limit of 4/m.test(child.printed.stderr));
  site.release();
  other.release();
  expect((await child.exit).stderr).not.toMatch(/[^\P{Cc}\n]/u);
  expect((await quiet.exit).stderr).toBe('');
});

test('--verbose logs each attempt with its worker', async () => {
  const site = await serve({ '/': ({ n }) => (n === 1 ? { status: 500 } : page('home')) });
  const child = startCrawl([site.url, '-v']);
  const { stderr } = await child.exit;
  const line = (status: number, end: string) => `^\\S+-${child.pid}-\\w+ ${status} GET ${site.url} \\d+ms${end}$`;
  expect(stderr).toMatch(new RegExp(`${line(500, '')}.*${line(200, ' \\(attempt 2\\)')}`, 'ms'));
});

describe.skipIf(process.platform !== 'linux' || lacks('script'))('on a terminal', () => {
  /** Holds a crawl up until its progress has been shown `times` times. Gives the rows that stay above the summary. */
  async function screenOf(rest: string, times: number) {
    const site = await gatedSite(60, 20);
    const command = `'${process.execPath}' '${BIN}' crawl ${site.url} ${rest}`;
    const child = start('script', ['-qec', command, '/dev/null'], { env: { TERM: 'xterm' } });
    await until(() => child.printed.stdout.split('20 done').length > times);
    site.release();
    const rows = (await child.exit).stdout.split('\r\n').map((row) => row.split(CLEAR_LINE).at(-1) ?? '');
    return rows.slice(
      0,
      rows.findIndex((row) => row.startsWith('Finished after')),
    );
  }

  test('the line is redrawn while no commit comes, and leaves nothing among the records', async () => {
    expect(titlesOf(parseLines((await screenOf('', 2)).join('\n')))).toEqual(allTitles(60));
  });

  test('the line makes way for records that reach the terminal through a pipe', async () => {
    // `cat` may print the last records after the summary.
    expect(parseLines((await screenOf('| cat', 2)).join('\n')).length).toBeGreaterThanOrEqual(20);
  });

  test('a JSON record whose line has not ended is not drawn over', async () => {
    const rows = await screenOf('--format json', 1);
    expect(titlesOf(JSON.parse(rows.filter((row) => !row.includes(' to do, ')).join('')))).toEqual(allTitles(60));
  });
});
