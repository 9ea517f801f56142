import type { Element } from 'domhandler';
import { BLOCKS, elementsIn, isElement } from '../html/nodes.ts';
import { isHeading, isPermalink, isUnread, seemsFurniture } from './furniture.ts';

/** A block of a page, with measures of its text. They leave out the furniture inside it. */
export interface Region {
  element: Element;
  parent: Region | undefined;
  children: Region[];
  isFurniture: boolean;
  chars: number;
  linkChars: number;
  /** Characters of running text and code, less a share of those in links and scraps. */
  worth: number;
  /** Its first `h1`, unless that is a link, as the name of a site is. */
  headline: Element | undefined;
  /** Code blocks, defined terms and headings with code or a permalink, which a manual must not lose. */
  specimens: number;
}

/** Text shorter than this, alone in its block, is more often a label than a sentence. */
const SENTENCE_CHARS = 60;
const SCRAP_COST = 0.5;

/** Short text is in its place here. */
const TERSE = new Set(['p', 'li', 'td', 'th', 'dt', 'dd', 'caption']);

function isSpecimen(element: Element): boolean {
  if (isHeading(element))
    return elementsIn(element, (inner) => inner.name === 'code' || isPermalink(inner), 1).length > 0;
  return element.name === 'pre' || (element.name === 'dt' && 'id' in element.attribs);
}

/** Counts without white space. A Chinese, Japanese or Korean character says as much as three letters. */
function charsOf(text: string): number {
  let chars = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 32) chars += code >= 0x3000 ? 3 : 1;
  }
  return chars;
}

function measureInside(element: Element, region: Region, inLink: boolean): void {
  for (const node of element.children) {
    if (node.type === 'text') {
      const chars = charsOf(node.data);
      region.chars += chars;
      if (inLink) region.linkChars += chars;
    } else if (isElement(node)) {
      if (BLOCKS.has(node.name) || node.name.includes('-')) region.children.push(measure(node, region, inLink));
      else if (!isUnread(node)) measureInside(node, region, inLink || (node.name === 'a' && 'href' in node.attribs));
    }
  }
}

function ownWorth({ element, chars, linkChars }: Region): number {
  if (element.name === 'pre') return chars;
  if (isHeading(element)) return -linkChars * SCRAP_COST;
  const plainChars = chars - linkChars;
  if (plainChars >= SENTENCE_CHARS || (plainChars > linkChars && TERSE.has(element.name))) {
    return plainChars >= SENTENCE_CHARS ? plainChars : plainChars / 2;
  }
  return -chars * SCRAP_COST;
}

/** The tree of the blocks in `element`. */
export function measure(element: Element, parent?: Region, inLink = false): Region {
  const region: Region = {
    element,
    parent,
    children: [],
    isFurniture: seemsFurniture(element),
    chars: 0,
    linkChars: 0,
    worth: 0,
    headline: undefined,
    specimens: isSpecimen(element) ? 1 : 0,
  };
  measureInside(element, region, inLink);
  region.worth = ownWorth(region);
  if (element.name === 'h1' && region.linkChars < region.chars) region.headline = element;
  for (const child of region.children) {
    if (child.isFurniture) continue;
    region.chars += child.chars;
    region.linkChars += child.linkChars;
    region.worth += child.worth;
    region.headline ??= child.headline;
    region.specimens += child.specimens;
  }
  return region;
}
