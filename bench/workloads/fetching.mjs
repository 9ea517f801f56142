import assert from 'node:assert/strict';
import { mkdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertEachOnce, range } from '../harness/checks.mjs';
import { antcrawl, CONNECTIONS, ONCE, script } from '../harness/contenders.mjs';
import { BESIDE_PEERS, figure, MEMORY, megabytes, TIME, times } from '../harness/report.mjs';
import { serveSite } from '../servers/generated.mjs';
import { serveFolder } from '../servers/nginx.mjs';
import { numbered, page } from '../sites/html.mjs';

const serveSmallPages = (bench, size) =>
  serveSite(
    bench,
    numbered(size, (id) => ({ body: page(id) })),
  );

export const fetchers = {
  title: '`createFetcher` beside other HTTP clients',
  async setUp(bench) {
    const size = bench.scaled(10_000);
    const server = await serveSmallPages(bench, size);
    return {
      contenders: ['antcrawl', 'fetch', 'axios', 'got'].map((name) => ({
        name,
        command: script('peers/fetch-pages.mjs', name, server.url, size, CONNECTIONS),
        server,
        check: ({ hits }) => assertEachOnce('pages', hits, range(size)),
      })),
      columns: BESIDE_PEERS,
      note: `Pages of 1 KB, read as text, ${CONNECTIONS} at a time.`,
    };
  },
};

export const download = {
  title: 'A 2 GB download',
  needs: ['nginx'],
  async setUp(bench) {
    const bytes = bench.scaled(2 * 2 ** 30);
    const root = join(bench.folder, 'files');
    mkdirSync(root);
    writeFileSync(join(root, 'large.bin'), '');
    truncateSync(join(root, 'large.bin'), bytes);
    const { url } = await serveFolder(bench, root);
    const check = ({ cwd }) => assert.equal(statSync(join(cwd, 'copy.bin')).size, bytes);
    return {
      contenders: [
        { name: 'antcrawl', command: antcrawl('fetch', `${url}large.bin`, '-o', 'copy.bin'), check, runs: ONCE },
      ],
      columns: { MB: () => megabytes(bytes), ...TIME, 'MB/s': ({ seconds }) => megabytes(bytes / seconds), ...MEMORY },
    };
  },
};

export const startUp = {
  title: 'Start-up: `fetch` of one small page',
  async setUp(bench) {
    const server = await serveSmallPages(bench, 1);
    const module = join(bench.folder, 'empty.mjs');
    writeFileSync(module, '');
    const runs = (asked) => asked * 7;
    const empty = { name: 'an empty module', command: [process.execPath, module], runs };
    const check = ({ stdout }) => assert.equal(stdout.trim(), page(0));
    return {
      contenders: [{ name: 'antcrawl', command: antcrawl('fetch', `${server.url}0`), server, check, runs }, empty],
      columns: {
        Runs: TIME.Runs,
        Milliseconds: ({ seconds }) => figure(seconds * 1000),
        'Against the empty module': ({ seconds }, rows) =>
          times(seconds / rows.find(({ name }) => name === empty.name)?.seconds),
      },
    };
  },
};
