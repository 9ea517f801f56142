import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { crawl } from '../../src/index.ts';
import { parseLines, scratch } from '../support/cli.ts';
import { allTitles, collect, titlesOf } from '../support/crawl.ts';
import { lacks } from '../support/programs.ts';
import { startRedis, until } from '../support/redis.ts';
import { numbered, page, serve } from '../support/site.ts';
import { brokenSite, commandsOn, gatedSite, listed, opened, PLACES } from './support.ts';

/** A crawl of 60 pages that is held up after 20, until `finish`. */
async function halfDone(state = scratch()) {
  const site = await gatedSite(60, 20);
  const run = crawl(site.url, { state });
  await new Promise((resolve) => run.on('progress', ({ done }) => done === 20 && resolve(done)));
  const finish = () => {
    site.release();
    return run.done;
  };
  return { ...commandsOn(state), state, finish };
}

for (const { kind, isMissing, newState } of PLACES) {
  describe.skipIf(isMissing)(`on ${kind}`, () => {
    test('a follower that is interrupted goes on from its cursor, and ends with the crawl', async () => {
      const { start, finish } = await halfDone(await newState());
      const first = start('export', '--follow', '--cursor');
      await until(() => first.printed.stdout.split('\n').length > 20);
      first.kill('SIGINT');
      const { code, stdout, stderr } = await first.exit;
      expect([code, stderr]).toEqual([130, '']);

      const loaded = parseLines(stdout).slice(0, 15);
      const second = start('export', '--follow', '--after', loaded[14]._cursor);
      await until(() => second.printed.stdout);
      await finish();
      const rest = await second.exit;
      expect([rest.code, titlesOf([...loaded, ...parseLines(rest.stdout)])]).toEqual([0, allTitles(60)]);
    });

    test('every cursor goes on with the next record, through the failures and past a retry', async () => {
      const [site, state] = [await brokenSite(), await newState()];
      await collect(site.url, { state, retries: 0 });
      const stored = await opened({ state });
      const all = await listed(stored.records({ cursor: true }));
      expect(all.map(({ error }) => Boolean(error))).toEqual([false, false, true, true]);
      for (const [index, { _cursor }] of all.entries()) {
        expect(await listed(stored.records({ cursor: true, after: _cursor }))).toEqual(all.slice(index + 1));
      }
      site.mend();
      await stored.retry('HTTP_STATUS');
      await collect(site.url, { state, retries: 0 });
      expect(await listed(stored.records({ after: all[3]._cursor }))).toMatchObject([
        { title: '500' },
        { title: 'behind' },
      ]);
    });
  });
}

test('a cursor that is not of this crawl is refused, and no output is touched', async () => {
  const [site, state] = [await serve(numbered(3)), scratch()];
  await collect(site.url, { state });
  const { run, cwd } = commandsOn(state);
  const [{ _cursor }] = parseLines((await run('export', '--cursor')).stdout);
  const refusals = [
    ['7', 2, 'is not the _cursor of a record'],
    [`other${_cursor}`, 2, 'belongs to another crawl'],
    [_cursor.replace('-1-', '-4-'), 1, 'has only 3'],
  ];
  for (const [after, code, message] of refusals) {
    const result = await run('export', '--after', after, '-o', 'out.jsonl');
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(message) });
  }
  expect(existsSync(join(cwd, 'out.jsonl.part'))).toBe(false);
});

test('an unfinished crawl gives its records so far, but a loader no failures yet', async () => {
  const [site, state] = [await brokenSite(), scratch()];
  await collect(site.url, { state, retries: 0 });
  await (await opened({ state })).retry('TRUNCATED');
  const { run } = commandsOn(state);
  const [plain, loader] = await Promise.all([run('export'), run('export', '--cursor')]);
  expect([parseLines(plain.stdout).length, parseLines(loader.stdout).length]).toEqual([3, 2]);
  expect(plain).toMatchObject({ code: 0, stderr: expect.stringContaining('not finished') });
});

test('a followed file replaces the earlier one only when the crawl is finished', async () => {
  const { start, finish, read, cwd } = await halfDone();
  for (const name of ['kept.json', 'whole.json']) writeFileSync(join(cwd, name), 'earlier');
  const [stopped, whole] = ['kept.json', 'whole.json'].map((name) => start('export', '--follow', '-o', name));
  await until(() => read('kept.json.part') && read('whole.json.part'));
  stopped.kill('SIGINT');
  expect([(await stopped.exit).code, read('kept.json'), read('whole.json')]).toEqual([130, 'earlier', 'earlier']);
  await finish();
  await whole.exit;
  expect(titlesOf(JSON.parse(read('whole.json')))).toEqual(allTitles(60));
});

test('a followed CSV on a pipe says that its rows come at the end, and a closed pipe ends a follower', async () => {
  const { start, finish } = await halfDone();
  const [csv, unread] = [start('export', '--follow', '--format', 'csv'), start('export', '--follow')];
  unread.stdout.destroy();
  expect(await unread.exit).toMatchObject({ code: 0, stderr: '' });
  await until(() => csv.printed.stderr.includes('the rows come when the crawl is finished'));
  await finish();
  expect((await csv.exit).stdout.trimEnd().split('\r\n')).toHaveLength(61);
});

test('big integers keep their digits', async () => {
  const [site, state] = [await serve({ '/': page('home') }), scratch()];
  await collect({ start: site.url, routes: { page: ({ emit }) => emit({ id: 2n ** 63n + 1n }) } }, { state });
  expect(await listed((await opened({ state })).records())).toEqual([{ id: 2n ** 63n + 1n }]);
});

test('closing a state ends its followers', async () => {
  const { state, finish } = await halfDone();
  const stored = await opened({ state });
  let count = 0;
  for await (const _ of stored.records({ follow: true })) if (++count === 20) setImmediate(() => stored.close());
  expect([count, (await finish()).done]).toEqual([20, 60]);
});

test.skipIf(lacks('redis-server'))('a follower can be stopped while Redis is away', async () => {
  const [site, redis] = [await brokenSite(), await startRedis()];
  await collect(site.url, { state: redis.url, retries: 0 });
  const stored = await opened({ state: redis.url });
  await stored.retry();
  const stopping = new AbortController();
  const reading = listed(stored.records({ follow: true, signal: stopping.signal }));
  const followers = ['jsonl', 'csv'].map((format) =>
    commandsOn(redis.url).start('export', '--follow', '--format', format),
  );
  const allSay = (text: string) => until(() => followers.every(({ printed }) => printed.stderr.includes(text)));
  await allSay('No worker is on the crawl');
  await redis.kill();
  await allSay('Waiting for Redis');
  stopping.abort();
  expect(await reading).toHaveLength(2);
  for (const follower of followers) {
    follower.kill('SIGINT');
    expect((await follower.exit).code).toBe(130);
  }
});
