import { HttpCrawler } from '@crawlee/cheerio';
import { run } from './crawlee.mjs';

await run(HttpCrawler, async ({ json: { id, name, follows }, request, addRequests }) => {
  await addRequests(follows.map((other) => new URL(`/people/${other}`, request.url).href));
  return { id, name };
});
