import { CheerioCrawler } from '@crawlee/cheerio';
import { gfm } from '@joplin/turndown-plugin-gfm';
import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import Turndown from 'turndown';
import { run, SAME_ORIGIN } from './crawlee.mjs';

const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced' }).use(gfm);

await run(CheerioCrawler, async ({ body, request, enqueueLinks }) => {
  await enqueueLinks(SAME_ORIGIN);
  // Readability's docs use jsdom, which is several times slower than linkedom.
  const article = new Readability(parseHTML(String(body)).document).parse();
  return { url: request.loadedUrl, title: article?.title, markdown: turndown.turndown(article?.content ?? '') };
});
