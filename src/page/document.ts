import type { Document } from 'domhandler';
import { lazy } from '../load.ts';
import { MAX_DEPTH, parseHtml } from './html/tree.ts';
import { asHtml } from './html/xhtml.ts';
import { isXml } from './media-type.ts';
import { oncePerPage, type Source } from './source.ts';

const htmlparser2 = lazy<typeof import('htmlparser2')>('htmlparser2');

function parseXml({ url, text }: Source): Document {
  const { DomHandler, Parser } = htmlparser2();
  class BoundedHandler extends DomHandler {
    override onopentag(name: string, attribs: Record<string, string>): void {
      if (this.tagStack.length > MAX_DEPTH) throw new RangeError(`${url} nests XML deeper than ${MAX_DEPTH} elements`);
      super.onopentag(name, attribs);
    }
  }
  const handler = new BoundedHandler(undefined, { xmlMode: true });
  new Parser(handler, { xmlMode: true }).end(text);
  return handler.root;
}

/** The page's tree, built once and shared with `page.$`. */
export const documentOf = oncePerPage((page) =>
  isXml(page.contentType) ? parseXml(page) : parseHtml(asHtml(page.text, page.contentType)),
);
