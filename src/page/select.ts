import type { AnyNode, Document, Element, ParentNode } from 'domhandler';
import { messageOf } from '../errors.ts';
import { lazy } from '../load.ts';
import { elementsIn, isElement } from './html/nodes.ts';
import { nthPseudos } from './nth.ts';

export { documentOf } from './document.ts';
export { textOf } from './text.ts';

const cssSelect = lazy<typeof import('css-select')>('css-select');
const cssWhat = lazy<typeof import('css-what')>('css-what');
const cheerioSelect = lazy<typeof import('cheerio-select')>('cheerio-select');

type Query = (scope: ParentNode, limit: number) => Element[];

const MAX_KEPT_QUERIES = 1000;

/** jQuery's filters, which count among the matches and so cannot be a test of one element. */
export const POSITIONAL = /:(?:first|last|eq|gt|nth|lt|even|odd)(?![\w-])/i;

/** Compiled queries by selector, for each kind of scope: HTML or XML, and a document or an element. */
const queries = Array.from({ length: 4 }, () => new Map<string, Query>());

/** css-select ties a selector to its scope only if that is an element inside another. */
const NESTED_ELEMENT = { type: 'tag', parent: { type: 'tag' } } as Element;

/** The matches in and among the next `reach` siblings. */
function following(scope: ParentNode, test: (element: Element) => boolean, limit: number, reach: number): Element[] {
  const found: Element[] = [];
  for (let node = scope.next, left = reach; node && left > 0 && found.length < limit; node = node.next) {
    if (!isElement(node)) continue;
    left--;
    if (test(node)) found.push(node);
    for (const element of elementsIn(node, test, limit)) found.push(element);
  }
  return found;
}

function compile(css: string, xmlMode: boolean, inElement: boolean): Query {
  if (POSITIONAL.test(css)) {
    return (scope, limit) => cheerioSelect().select(css, scope, { xmlMode, context: [scope] }, limit);
  }
  const parts = cssWhat().parse(css);
  const most = (kind: string): number =>
    Math.max(...parts.map((part) => part.filter(({ type }) => type === kind).length));
  const reach = most('sibling') > 0 ? Infinity : most('adjacent');
  const { pseudos, forget } = nthPseudos();
  // The compiled test reads the scope from this array each time, so one compilation serves every scope.
  const context: AnyNode[] = [NESTED_ELEMENT];
  const compileTest = (cacheResults: boolean) =>
    cssSelect()._compileUnsafe<AnyNode, Element>(
      css,
      { xmlMode, cacheResults, pseudos },
      inElement ? context : undefined,
    );
  // Each descendant combinator multiplies the work by the depth, unless results are cached, which holds for one search.
  const kept = most('descendant') < 2 ? compileTest(false) : undefined;
  return (scope, limit) => {
    context[0] = scope;
    try {
      const test = kept ?? compileTest(true);
      const found = elementsIn(scope, test, limit);
      return test.shouldTestNextSiblings ? found.concat(following(scope, test, limit - found.length, reach)) : found;
    } finally {
      context[0] = NESTED_ELEMENT;
      forget();
    }
  };
}

export function isHtmlScope(scope: Document | Element): boolean {
  return (isElement(scope) ? scope.namespace : scope['x-mode']) !== undefined;
}

function select(scope: Document | Element, css: string, limit: number): Element[] {
  const inElement = isElement(scope);
  const xmlMode = !isHtmlScope(scope);
  const kept = queries[(xmlMode ? 2 : 0) + (inElement ? 1 : 0)] as Map<string, Query>;
  let query = kept.get(css);
  if (!query) {
    query = compile(css, xmlMode, inElement);
    if (kept.size >= MAX_KEPT_QUERIES) kept.clear();
    kept.set(css, query);
  }
  return query(scope, limit);
}

/** The elements inside `scope` that match, in document order, as cheerio's `find` gives them. */
export function selectAll(scope: Document | Element, css: string): Element[] {
  return select(scope, css, Infinity);
}

export function selectFirst(scope: Document | Element, css: string): Element | undefined {
  return select(scope, css, 1)[0];
}

function faultOf(css: string): string | undefined {
  if (/^\s*\(?\.{0,2}\//.test(css)) return 'it looks like XPath, and only CSS is supported';
  if (/::(?:text|attr)/.test(css)) return 'leave out ::text, and write a@href in place of a::attr(href)';
  try {
    const { parse, isTraversal } = cssWhat();
    const parts = parse(css);
    if (parts.length === 0) return 'it is empty';
    if (parts.some((tokens) => tokens.slice(-1).some(isTraversal))) return 'it ends in a combinator';
    cssSelect().compile(css.replace(new RegExp(`${POSITIONAL.source}(?:\\(-?\\d+\\))?`, 'gi'), ':empty'));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Throws an Error that says what is wrong with a selector. */
export function checkSelector(css: string): void {
  const fault = faultOf(css);
  if (fault) throw new Error(`"${css}" is not a valid CSS selector: ${fault}`);
}
