import type { Cheerio, CheerioAPI } from 'cheerio';
import type { AnyNode, Document, Element } from 'domhandler';
import { lazy } from '../load.ts';
import { documentOf } from './document.ts';
import { isXml } from './media-type.ts';
import { isHtmlScope, selectAll } from './select.ts';
import type { Source } from './source.ts';

// The main entry also loads an HTTP client.
const slim = lazy<typeof import('cheerio/slim')>('cheerio/slim');

type Selection = Cheerio<AnyNode>;

/** The methods of a selection that are replaced. */
interface Methods {
  find(this: Selection, selector: unknown): Selection;
  _make(this: Selection, selector: AnyNode[], context?: Selection): Selection;
}

function createApi(xmlMode: boolean): CheerioAPI {
  // These make `html()` write what a browser's `innerHTML` does.
  const api = slim().load('', { xml: { xmlMode, selfClosingTags: xmlMode, encodeEntities: 'utf8', emptyAttrs: true } });
  const methods = api.fn as unknown as Methods;
  const { find } = methods;
  // A selection that is made from another belongs to the same page.
  methods._make = function (selector, context) {
    const made = api(selector, context, this._root ?? undefined);
    made.prevObject = this;
    return made;
  };
  // Every `$(css)` comes here. cheerio's own compiles the selector anew, and is quadratic in the number of children.
  methods.find = function (selector) {
    const scope = this[0] as Document | Element;
    const isPlain = typeof selector === 'string' && selector !== '' && !selector.includes(':scope');
    if (!isPlain || this.length !== 1 || !isHtmlScope(scope)) return find.call(this, selector);
    return this._make(selectAll(scope, selector));
  };
  return api;
}

/** `load` defines a class each time, which keeps its page's tree alive until a full collection. So pages share two. */
const apis: { html?: CheerioAPI; xml?: CheerioAPI } = {};

/** The cheerio API on the page's tree. */
export function cheerioOf(page: Source): CheerioAPI {
  const mode = isXml(page.contentType) ? 'xml' : 'html';
  const api = apis[mode] ?? createApi(mode === 'xml');
  apis[mode] = api;
  const document = documentOf(page);
  const $ = (...[selector, context, root = document, options]: Parameters<CheerioAPI>) =>
    api(selector, context, root, options);
  return Object.assign($, api, { _root: document }) as CheerioAPI;
}
