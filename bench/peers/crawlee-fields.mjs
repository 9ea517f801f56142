import { CheerioCrawler } from '@crawlee/cheerio';
import { run, SAME_ORIGIN } from './crawlee.mjs';

const fields = Object.entries(JSON.parse(process.env.FIELDS));

await run(CheerioCrawler, async ({ $, request, enqueueLinks }) => {
  await enqueueLinks(SAME_ORIGIN);
  const values = fields.map(([name, selector]) => [name, $(selector).first().text().replace(/\s+/g, ' ').trim()]);
  return { url: request.loadedUrl, ...Object.fromEntries(values) };
});
