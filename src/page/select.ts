import type { AnyNode, Document, Element } from 'domhandler';
import { messageOf } from '../errors.ts';
import { lazy } from '../load.ts';
import { isXml } from './media-type.ts';
import { oncePerPage } from './source.ts';

const cheerio = lazy<typeof import('cheerio')>('cheerio');
const engine = lazy<typeof import('cheerio-select')>('cheerio-select');
const domutils = lazy<typeof import('domutils')>('domutils');

/** The page's tree, built once and shared with `page.$`. */
export const documentOf = oncePerPage(
  (page): Document =>
    cheerio()
      .load(page.text, { xml: isXml(page.contentType) })
      .root()[0] as Document,
);

/** Throws an Error that says what is wrong with a selector. */
export function checkSelector(css: string): void {
  try {
    if (!css.trim()) throw new Error('it is empty');
    engine().select(css, []);
  } catch (cause) {
    throw new Error(`"${css}" is not a valid CSS selector: ${messageOf(cause)}`, { cause });
  }
}

/** The elements inside `scope` that match, in document order. */
export function selectAll(scope: Document | Element, css: string): Element[] {
  return engine().select(css, scope.children, { context: [scope] });
}

export function selectFirst(scope: Document | Element, css: string): Element | undefined {
  return selectAll(scope, css)[0];
}

/** The text that a reader sees, with white space collapsed. */
export function textOf(node: AnyNode): string {
  return domutils().textContent(node).replace(/\s+/g, ' ').trim();
}
