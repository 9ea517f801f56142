import assert from 'node:assert/strict';
import { join } from 'node:path';
import { assertEachOnce, count, linesOf, range } from '../harness/checks.mjs';
import { antcrawl, CONNECTIONS, ONCE } from '../harness/contenders.mjs';
import { figure, MEMORY, TIME } from '../harness/report.mjs';
import { serveSite } from '../servers/generated.mjs';
import { childrenOf, numbered } from '../sites/html.mjs';

const ITEMS_A_PAGE = 1000;
const FILE = 'items.csv';

function listing(id, pages) {
  const items = range(ITEMS_A_PAGE).map((index) => {
    const sku = id * ITEMS_A_PAGE + index;
    return `{"sku":${sku},"name":"Item ${sku}, boxed","price":${index}.5,"tags":["new","sale"]}`;
  });
  const more = childrenOf(id, pages).map((child) => `"/${child}"`);
  return { type: 'application/json', body: `{"items":[${items}],"more":[${more}]}` };
}

async function assertRows(file, size) {
  const counts = new Map();
  let header;
  for await (const line of linesOf(file)) {
    if (header) count(counts, Number(/\b(\d+),"Item \1, boxed",\d+\.5,/.exec(line)?.[1]));
    header ??= line;
  }
  assert.match(header, /sku,name,price,tags/);
  assertEachOnce('rows', counts, range(size));
}

export const csv = {
  title: 'A million records to CSV',
  async setUp(bench) {
    const pages = bench.scaled(1000);
    const size = pages * ITEMS_A_PAGE;
    const server = await serveSite(
      bench,
      numbered(pages, (id) => listing(id, pages)),
    );
    const recipe = ['--each', '$.items[*]', '--follow', '$.more[*]'];
    const contender = {
      name: 'antcrawl',
      command: antcrawl('crawl', `${server.url}0`, ...recipe, '--host-concurrency', CONNECTIONS, '-o', FILE),
      server,
      runs: ONCE,
      async check({ hits, cwd }) {
        assertEachOnce('pages', hits, range(pages));
        await assertRows(join(cwd, FILE), size);
      },
    };
    return {
      contenders: [contender],
      columns: {
        Records: () => figure(size),
        ...TIME,
        'Records/s': ({ seconds }) => figure(size / seconds),
        ...MEMORY,
      },
    };
  },
};
