import type { Cheerio, CheerioAPI } from 'cheerio';
import type { AnyNode, Document, Element } from 'domhandler';
import { lazy } from '../load.ts';
import { documentOf } from './document.ts';
import { isXml } from './media-type.ts';
import { isHtmlScope, POSITIONAL, selectAll } from './select.ts';
import type { Source } from './source.ts';

// The main entry also loads an HTTP client.
const slim = lazy<typeof import('cheerio/slim')>('cheerio/slim');

type Selection = Cheerio<AnyNode>;

/** The methods of a selection that are replaced. */
interface Methods {
  find(this: Selection, selector: unknown): Selection;
  _make(this: Selection, selector: AnyNode[], context?: Selection): Selection;
}

/** Whether the matches in a selection are those in each of its outermost nodes, one after another. */
function isSimple(css: string, scopes: (Document | Element)[]): boolean {
  if (css === '' || css.includes(':scope') || !scopes.every(isHtmlScope)) return false;
  return scopes.length === 1 || !(POSITIONAL.test(css) || /(?:^|,)\s*[>+~]/.test(css));
}

function outermost<Scope extends AnyNode>(scopes: Scope[]): Scope[] {
  if (scopes.length === 1) return scopes;
  const all = new Set<AnyNode>(scopes);
  return [...new Set(scopes)].filter((scope) => {
    let ancestor = scope.parent;
    while (ancestor && !all.has(ancestor)) ancestor = ancestor.parent;
    return !ancestor;
  });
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
    const scopes = Array.from(this) as (Document | Element)[];
    if (typeof selector !== 'string' || !isSimple(selector, scopes)) return find.call(this, selector);
    return this._make(outermost(scopes).flatMap((scope) => selectAll(scope, selector)));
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
