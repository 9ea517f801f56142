// Reads the pages /0, /1, … of a site as text with one HTTP client, over connections that are kept alive.
import assert from 'node:assert/strict';
import { Agent } from 'node:http';

const [client, origin, pages, connections] = process.argv.slice(2);

const CLIENTS = {
  async antcrawl() {
    const fetcher = (await import('../../dist/index.js')).createFetcher({ hostConcurrency: Number(connections) });
    return async (url) => (await fetcher.fetch(url)).text;
  },
  async got() {
    const got = (await import('got')).default.extend({ agent: { http: new Agent({ keepAlive: true }) } });
    return (url) => got(url).text();
  },
  async axios() {
    const httpAgent = new Agent({ keepAlive: true });
    const axios = (await import('axios')).default.create({ httpAgent, responseType: 'text' });
    return async (url) => (await axios.get(url)).data;
  },
  async fetch() {
    return async (url) => (await fetch(url)).text();
  },
};

const read = await CLIENTS[client]();
let next = 0;
async function readInTurn() {
  while (next < Number(pages)) {
    const id = next++;
    assert.ok((await read(origin + id)).includes(` ${id}</title>`));
  }
}
await Promise.all(Array.from({ length: Number(connections) }, readInTurn));
