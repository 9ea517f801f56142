import type { Element } from 'domhandler';
import type { JSONValue } from 'json-p3';
import { messageOf } from '../../errors.ts';
import { lazy } from '../../load.ts';
import { absoluteUrl } from '../../page/links.ts';
import type { Page } from '../../page/page.ts';
import { checkSelector, documentOf, selectAll, selectFirst, textOf } from '../../page/select.ts';
import { oncePerPage } from '../../page/source.ts';
import { jsonInElement, jsonInText } from './embedded-json.ts';

const jsonPath = lazy<typeof import('json-p3')>('json-p3');

/** What a selector found: an element, or a value from JSON or an attribute. */
export type Match = { element: Element } | { value: unknown };

/** Where a selector looks: within a match of `each`, or in the whole page. */
export interface Scope {
  page: Page;
  item?: Match;
}

export interface Query {
  /** As the user wrote it. */
  text: string;
  /** Whether its matches are values from JSON. */
  givesJson: boolean;
  first(scope: Scope): Match | undefined;
  /** A single match that is a JSON array stands for its members. */
  all(scope: Scope): Match[];
}

const URL_ATTRIBUTE = /^(data-)?(href|src)$/;

const jsonOfPage = oncePerPage((page) => ({ root: (page as Page).json() }));

function jsonIn(match: Match, page: Page): unknown {
  if ('element' in match) return jsonInElement(match.element, page);
  return typeof match.value === 'string' ? jsonInText(match.value) : match.value;
}

/** Where a bare JSONPath starts. */
function jsonOf({ page, item }: Scope): unknown {
  if (!item) return jsonOfPage(page).root;
  return 'value' in item ? item.value : jsonInElement(item.element, page);
}

function pathQuery(text: string, path: string, rootsOf: (scope: Scope) => unknown[]): Query {
  let compiled: import('json-p3').JSONPathQuery;
  try {
    compiled = jsonPath().compile(path);
  } catch (cause) {
    throw new Error(`'${path}' is not valid JSONPath: ${messageOf(cause)}`, { cause });
  }
  const valuesIn = (root: unknown): unknown[] => (root === undefined ? [] : compiled.query(root as JSONValue).values());
  return {
    text,
    givesJson: true,
    first(scope) {
      const value = rootsOf(scope).flatMap(valuesIn)[0];
      return value === undefined ? value : { value };
    },
    all: (scope) =>
      rootsOf(scope)
        .map(valuesIn)
        .flatMap((values) => (compiled.singularQuery() ? values.flat() : values))
        .map((value) => ({ value })),
  };
}

function cssQuery(text: string): Query {
  const [, selector = text, attribute] = /^(.*?)\s*(?<!\\)@([\w:.-]+)$/s.exec(text) ?? [];
  if (/^\.?\/\/|::(text|attr)/.test(text)) {
    throw new Error(`'${text}' is not CSS. Write a selector such as 'h1' for text, or 'a@href' for an attribute`);
  }
  const isSelf = ['', '.', ':scope'].includes(selector);
  if (!isSelf) checkSelector(selector);
  const rootOf = ({ page, item }: Scope) => (item && 'element' in item ? item.element : documentOf(page));
  const elements = (scope: Scope): Element[] => {
    const root = rootOf(scope);
    return isSelf && 'attribs' in root ? [root] : selectAll(root, isSelf ? ':root' : selector);
  };
  const all = (scope: Scope): Match[] =>
    elements(scope).flatMap<Match>((element) => {
      if (attribute === undefined) return { element };
      const value = attributeOf(element, attribute, scope.page);
      return value === undefined ? [] : { value };
    });
  const first = (scope: Scope): Match | undefined => {
    const element = isSelf ? elements(scope)[0] : selectFirst(rootOf(scope), selector);
    if (!element || attribute === undefined) return element ? { element } : undefined;
    const value = attributeOf(element, attribute, scope.page);
    return value === undefined ? all(scope)[0] : { value };
  };
  return { text, givesJson: false, first, all };
}

function attributeOf({ attribs }: Element, given: string, page: Page): string | undefined {
  const name = Object.hasOwn(attribs, given) ? given : given.toLowerCase();
  const value = Object.hasOwn(attribs, name) ? attribs[name]?.trim() : undefined;
  if (!value || !URL_ATTRIBUTE.test(name)) return value;
  const url = absoluteUrl(page, value);
  return url?.protocol.startsWith('http') ? url.href : value;
}

/** Compiles `selector[@attribute]` or JSONPath. With `json`, that path is applied to the JSON in each match's text. */
export function compileQuery(select: string, json?: string): Query {
  const query = select.startsWith('$') ? pathQuery(select, select, (scope) => [jsonOf(scope)]) : cssQuery(select);
  return json === undefined
    ? query
    : pathQuery(`${select} ${json}`, json, (scope) => query.all(scope).map((match) => jsonIn(match, scope.page)));
}

/** An element's text, or the value itself. */
export function contentOf(match: Match): unknown {
  return 'element' in match ? textOf(match.element) : match.value;
}
