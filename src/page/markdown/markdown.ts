import type { Document, Element } from 'domhandler';
import { documentOf } from '../document.ts';
import { elementsIn } from '../html/nodes.ts';
import { parseHtml } from '../html/tree.ts';
import { absoluteUrl } from '../links.ts';
import { isHtml, isJson, isText, isXml } from '../media-type.ts';
import type { Source } from '../source.ts';
import { fenced } from './code.ts';
import { type Content, mainContent } from './main-content.ts';
import { writeMarkdown } from './writer.ts';

/** A page with less text than this may be a shell that a script fills. */
const SHELL_CHARS = 100;

function contentOf(document: Document): Content {
  return mainContent(elementsIn(document, ({ name }) => name === 'body' || name === 'frameset', 1)[0] as Element);
}

/** Some forums send their posts only inside `noscript`. */
function readableContent(document: Document): Content {
  const content = contentOf(document);
  if (content.chars >= SHELL_CHARS) return content;
  const markup = elementsIn(document, ({ name }) => name === 'noscript').map(({ firstChild }) =>
    firstChild?.type === 'text' ? firstChild.data : '',
  );
  const offered = contentOf(parseHtml(markup.join('')));
  return offered.chars >= SHELL_CHARS * 2 ? offered : content;
}

export function markdownOf(page: Source): string {
  const type = page.contentType;
  if (isHtml(type)) return writeMarkdown(readableContent(documentOf(page)), (written) => absoluteUrl(page, written));
  if (type === 'text/plain' || type === 'text/markdown') return page.text;
  return isText(type) ? fenced(page.text.trimEnd(), isJson(type) ? 'json' : isXml(type) ? 'xml' : '') : '';
}
