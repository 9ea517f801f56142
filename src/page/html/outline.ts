import type { Document, Element } from 'domhandler';
import { elementsIn, isHtmlElement } from './nodes.ts';
import { attributeOf, decodeAttribute, decodeText, RAW_TEXT, type Tag, withoutNul } from './syntax.ts';
import { Tags } from './tags.ts';

/** What a crawl needs from every page. Entities are decoded, and nothing else is changed. */
export interface Outline {
  title: string | undefined;
  base: string | undefined;
  /** Without those that are only a fragment. */
  links: string[];
  /** The `content` of each meta refresh. */
  refreshes: string[];
  /** The markup inside each `noscript`. */
  noscripts: string[];
}

const emptyOutline = (): Outline => ({ title: undefined, base: undefined, links: [], refreshes: [], noscripts: [] });

/** The attribute that holds an element's link, if it is one that a crawl follows. */
export function linkAttribute(name: string): 'href' | 'src' | undefined {
  if (name === 'a' || name === 'area') return 'href';
  return name === 'frame' || name === 'iframe' ? 'src' : undefined;
}

export function linkOf({ name, attribs }: Element): string | undefined {
  const attribute = linkAttribute(name);
  return attribute && (attribs[attribute] ?? attribs['xlink:href']);
}

const leadsAway = (link: string | undefined): link is string => Boolean(link) && link?.[0] !== '#';

const isRefresh = (httpEquiv: string | undefined): boolean => httpEquiv?.toLowerCase() === 'refresh';

export function outlineOfTree(document: Document): Outline {
  const outline = emptyOutline();
  for (const element of elementsIn(document, () => true)) {
    const { name, attribs, firstChild } = element;
    const link = linkOf(element);
    if (leadsAway(link)) outline.links.push(link);
    if (!isHtmlElement(element)) continue;
    const text = firstChild?.type === 'text' ? firstChild.data : '';
    if (name === 'title') outline.title ??= text;
    else if (name === 'base') outline.base ??= attribs.href;
    else if (name === 'noscript') outline.noscripts.push(text);
    else if (name === 'meta' && isRefresh(attribs['http-equiv'])) outline.refreshes.push(attribs.content ?? '');
  }
  return outline;
}

const NOTED = ['a', 'area', 'base', 'meta', 'frameset', 'col', 'select', 'template', 'svg', 'math', ...RAW_TEXT];
const SPACE = '[ \\t\\r\\n]+';
const plainAttributes = (but = ''): string => `(?:${SPACE}${but}[\\w:-]+(?:="[^"]*"|='[^']*')?){0,32}`;
const PLAIN_END = `${plainAttributes()}[ /]*>`;
const ANCHOR_START = `a${plainAttributes('(?!href\\b)')}`;
const IDLE_TAGS = [
  '/(?!template)[a-z][a-z\\d]*>',
  `(?!(?:${NOTED.join('|')})\\b)[a-z][a-z\\d]*${PLAIN_END}`,
  `${ANCHOR_START}(?:${SPACE}href="#[^"]*"${PLAIN_END}|>)`,
];

/**
 * A stretch of text and of plainly written tags that lead nowhere, and then the next link if it needs no decoding. Each
 * tag can match in one way only, so nothing is tried twice, and the count keeps the engine's stack small.
 */
const TO_NEXT_LINK = new RegExp(
  `(?:[^<]*<(?:${IDLE_TAGS.join('|')})){0,512}(?:[^<]*<${ANCHOR_START}${SPACE}href="(?!#)([^"&\\0\\x80-\\uffff]+)"${PLAIN_END})?`,
  'iy',
);

/** HTML elements whose start tag ends the SVG or MathML around it. */
const BREAKS_OUT =
  /^(?:b|big|blockquote|body|br|center|code|dd|div|dl|dt|em|embed|font|h[1-6]|head|hr|i|img|li|listing|menu|meta|nobr|ol|p|pre|ruby|s|small|span|strong|strike|sub|sup|table|tt|u|ul|var)$/;
/** SVG and MathML elements whose children are HTML again. */
const HOLDS_HTML = /^(?:title|desc|foreignobject|m[ions]|mtext|annotation-xml)$/;

/** Passes over an SVG or MathML element. Fails unless it is well nested and has neither HTML nor links in it. */
function skipForeign(tags: Tags, root: Tag): boolean {
  const open = root.selfClosing ? [] : [root.name];
  for (let current = open.at(-1); current; current = open.at(-1)) {
    tags.inForeign = !HOLDS_HTML.test(current);
    const tag = tags.next();
    if (!tag) break;
    if (tags.isEnd) {
      if (tag.name !== open.pop()) return false;
    } else if (!tags.inForeign || BREAKS_OUT.test(tag.name) || linkAttribute(tag.name)) return false;
    else if (!tag.selfClosing) open.push(tag.name);
    if (current === 'annotation-xml') return false;
  }
  tags.inForeign = false;
  return true;
}

/** Passes over a `select`. Fails unless it holds only options. */
function skipSelect(tags: Tags): boolean {
  let tag = tags.next();
  while (tag?.name === 'option' || tag?.name === 'optgroup') tag = tags.next();
  return !tag || (tag.name === 'select' && tags.isEnd);
}

/**
 * Reads the outline from the tags alone, or gives up where the answer depends on the tree. `html` may be bytes read as
 * Latin-1: `decode` turns the few pieces that are wanted into text.
 */
export function scanOutline(html: string, decode: (piece: string) => string): Outline | undefined {
  const outline = emptyOutline();
  const tags = new Tags(html);
  const read = (tag: Tag, name: string): string | undefined => {
    const value = attributeOf(tag.attrs, name);
    return value && decodeAttribute(withoutNul(decode(value)));
  };
  let templates = 0;
  for (;;) {
    for (let link = tags.skip(TO_NEXT_LINK); link; link = tags.skip(TO_NEXT_LINK)) {
      if (templates === 0) outline.links.push(link);
    }
    const tag = tags.next();
    if (!tag) return outline;
    const { name } = tag;
    if (name === 'template') templates = Math.max(0, templates + (tags.isEnd ? -1 : 1));
    if (tags.isEnd) continue;
    if (name === 'frameset' || (name === 'col' && templates > 0)) return undefined;
    if ((name === 'svg' || name === 'math') && !skipForeign(tags, tag)) return undefined;
    if (name === 'select' && !skipSelect(tags)) return undefined;
    const text = name === 'a' ? '' : tags.rawText(name);
    if (templates > 0 || name === 'frame') continue;

    const attribute = linkAttribute(name);
    const link = attribute && read(tag, attribute);
    if (leadsAway(link)) outline.links.push(link);
    else if (name === 'noscript') outline.noscripts.push(withoutNul(decode(text)));
    else if (name === 'meta' && isRefresh(read(tag, 'http-equiv'))) outline.refreshes.push(read(tag, 'content') ?? '');
    else if (name === 'title' || name === 'base') {
      // The first in the tree counts, and a table can move a later one in front.
      if (outline[name] !== undefined) return undefined;
      outline[name] = name === 'title' ? decodeText(withoutNul(decode(text))) : read(tag, 'href');
    }
  }
}
