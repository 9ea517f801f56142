// A social graph as JSON: each profile names 20 others.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { exactly, range } from '../harness/checks.mjs';
import { crawl } from '../harness/contenders.mjs';
import { BENCH } from '../harness/paths.mjs';
import { serveSite } from '../servers/generated.mjs';
import { numbered } from './html.mjs';

const LINKS = 20;
export const GRAPH_RECIPE = join(BENCH, 'recipes/graph.mjs');

const nameOf = (id) => `Person ${id}`;

function profile(id, size) {
  // The first two links make a tree that reaches everyone, and the rest scatter.
  let follows = `${(2 * id + 1) % size},${(2 * id + 2) % size}`;
  for (let link = 2, random = id; link < LINKS; link++) {
    random = (Math.imul(random ^ (random >>> 15), 0x2c1b3c6d) + link) >>> 0;
    follows += `,${random % size}`;
  }
  return `{"id":${id},"name":"${nameOf(id)}","follows":[${follows}]}`;
}

export async function serveGraph(bench, size, delayMs = 0) {
  const site = numbered(size, (id) => ({ type: 'application/json', body: profile(id, size), delayMs }));
  const server = await serveSite(bench, site);
  return { ...server, url: `${server.url}people/0`, size };
}

/** Checks a profile's record, and gives its id. */
export function profileId({ id, name }) {
  assert.equal(name, nameOf(id));
  return id;
}

/** Our crawl of a graph. */
export function graphCrawl(name, server, ...flags) {
  const check = exactly(range(server.size), profileId);
  return { name, command: crawl(GRAPH_RECIPE, ...flags), env: { START_URL: server.url }, server, check };
}
