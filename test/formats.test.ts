// Every release must open what an earlier one has stored. The fixtures are never made anew: a new format gets new ones.
//
// Each state is a crawl of the site below with `--max-depth 3`, whose worker was killed while it waited for /slow.
// The cache is that of a whole crawl. The site is reached as a proxy, so that its URLs hold no port.
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { antcrawl, parseLines, scratch } from './support/cli.ts';
import { startCrawl } from './support/crawl.ts';
import { FIXTURE_URL, fixtureSite } from './support/fixture-site.ts';
import { lacks } from './support/programs.ts';
import { startRedis, until } from './support/redis.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures/format-1');
const unpacked = (name: string) => gunzipSync(readFileSync(join(FIXTURES, name)));
const TITLES = ['Deep session=7', 'Home', 'Quick', 'Slow session=7'];

async function expectResumed(cwd: string, ...state: string[]) {
  const read = async (...command: string[]) =>
    parseLines((await antcrawl([...command, ...state], { cwd }).exit).stdout);
  expect(await read('status', '--json')).toMatchObject([{ done: 2, failed: 1, skipped: 1, active: 1, queued: 1 }]);
  expect(await read('failures')).toMatchObject([{ url: `${FIXTURE_URL}gone`, status: 404 }]);
  await read('retry');
  const site = await fixtureSite();
  const { code, titles, stderr } = await startCrawl([...site.args, ...state], cwd).result();
  expect([code, titles, stderr]).toEqual([0, TITLES, expect.not.stringContaining('have changed')]);
  expect(site.paths().filter((path) => !path.endsWith('robots.txt'))).toEqual(
    ['deep', 'gone', 'slow'].map((path) => FIXTURE_URL + path),
  );
}

test('a default state folder of format 1 is found and resumed', async () => {
  const cwd = scratch();
  const [file] = readdirSync(join(FIXTURES, 'folder'));
  const folder = file.replace('.mdb.gz', '');
  mkdirSync(join(cwd, '.antcrawl', folder), { recursive: true });
  writeFileSync(join(cwd, '.antcrawl', folder, 'data.mdb'), unpacked(`folder/${file}`));
  writeFileSync(join(cwd, '.antcrawl/latest'), folder);
  await expectResumed(cwd);
});

describe.skipIf(lacks('redis-server'))('a crawl of format 1 is resumed', () => {
  test.each(['redis', 'cluster'])('on %s', async (kind) => {
    const dir = scratch();
    writeFileSync(join(dir, 'dump.rdb'), unpacked(`${kind}.rdb.gz`));
    const redis = await startRedis({
      cluster: kind === 'cluster',
      args: ['--dir', dir, '--cluster-announce-ip', '127.0.0.1'],
    });
    if (kind === 'cluster') {
      // A node takes the slots of the keys that it loads, and is given the rest.
      const slots = Array.from({ length: 16384 }, (_, slot) => slot);
      await Promise.allSettled(slots.map((slot) => redis.call('cluster', 'addslots', slot)));
      await until(async () => (await redis.call('cluster', 'info')).includes('cluster_state:ok'));
    }
    await expectResumed(scratch(), '--state', redis.url);
  });
});

test('a cache of format 1 is replayed', async () => {
  const [cwd, site] = [scratch(), await fixtureSite()];
  cpSync(join(FIXTURES, 'cache'), join(cwd, 'cache'), { recursive: true });
  const { titles } = await startCrawl([...site.args, '--cache', 'cache', '--replay'], cwd).result();
  expect([titles, site.paths()]).toEqual([TITLES, [`${FIXTURE_URL}gone`]]);
});
