import type { Element } from 'domhandler';
import { isComments, isHeading, isPart } from './furniture.ts';
import { measure, type Region } from './regions.ts';

/** The part of a page that is worth reading. */
export interface Content {
  /** The block that holds it, after the headline if that stands apart. */
  roots: Element[];
  /** The blocks inside it that are not worth reading. */
  omitted: Set<Element>;
  chars: number;
}

/** Text inside furniture must outweigh the rest by this much before it is believed to be the content. */
const FURNITURE_DOUBT = 6;
/** A child that holds this share of its parent's worth is the content, and the rest is its surroundings. */
const DOMINANT_SHARE = 0.75;
/** With less running text than this, a page is a list, an index or a form, and all of it counts. */
const ARTICLE_CHARS = 400;
const PARAGRAPH_CHARS = 100;

/** Elements that can hold a whole text. Any other, such as a list or a paragraph, is only a piece of one. */
const CONTAINERS = /^(?:div|main|article|body|td|form|center)$|-/;

const isMain = ({ element: { name, attribs } }: Region): boolean => name === 'main' || attribs.role === 'main';

/** News sites lay out their pages with `section`, so only the other kinds of part are sure signs of a manual. */
const isChapter = ({ element }: Region): boolean => element.name !== 'section' && isPart(element);

function richest(top: Region): Region {
  let best = top;
  let bestWorth = 1;
  const visit = (region: Region, doubt: number): void => {
    if (region.worth / doubt >= bestWorth) [best, bestWorth] = [region, region.worth / doubt];
    for (const child of region.children) {
      const own = child.isFurniture ? FURNITURE_DOUBT ** (isComments(child.element) ? 2 : 1) : 1;
      visit(child, isMain(child) ? own : Math.max(doubt, own));
    }
  };
  visit(top, 1);
  return best;
}

function findMain(region: Region): Region | undefined {
  if (isMain(region) && region.chars > 0 && !region.isFurniture) return region;
  for (const child of region.children) {
    const main = findMain(child);
    if (main) return main;
  }
  return undefined;
}

function narrow(region: Region, leastWorth: number): Region {
  const child = region.children.find(({ worth, isFurniture }) => worth >= leastWorth && !isFurniture);
  return child ? narrow(child, leastWorth) : region;
}

/** Whether a region is one piece of a longer text that its parent holds. */
function continuesIn(parent: Region, region: Region): boolean {
  const { name, attribs } = region.element;
  if (parent.specimens > region.specimens || !CONTAINERS.test(name)) return true;
  const isManual = region.specimens > 0 || [region, ...region.children].some(isChapter);
  return parent.children.some((sibling) => {
    if (sibling === region || sibling.isFurniture) return false;
    const { element } = sibling;
    if (isHeading(element) || isChapter(sibling) || (isManual && sibling.headline && !region.headline)) return true;
    if (element.name === 'p' && sibling.worth >= PARAGRAPH_CHARS) return true;
    return sibling.worth > 0 && element.name === name && !!attribs.class && element.attribs.class === attribs.class;
  });
}

function widen(core: Region, top: Region): Region {
  let root = core;
  let isUnbroken = true;
  for (let region = core; region !== top && region.parent && !region.isFurniture; region = region.parent) {
    const { parent } = region;
    const isSamePart = isChapter(parent) || (isPart(parent.element) && parent.specimens > region.specimens);
    if (isSamePart || (isUnbroken && continuesIn(parent, region))) [root, isUnbroken] = [parent, true];
    else if (parent.chars > region.chars) isUnbroken = false;
  }
  return root;
}

/** A box of links, such as further stories or ways to share this one. */
function isLinkBox({ element, chars, linkChars, worth, specimens, headline }: Region): boolean {
  if (linkChars <= chars / 2 || worth > 0 || specimens > 0 || headline) return false;
  return /^(?:div|section|header|form)$/.test(element.name) && !/toc|also|index/.test(element.attribs.class ?? '');
}

function collectOmitted(region: Region, omitsLinks: boolean, omitted: Set<Element>): void {
  // In a manual, and inside a list or a table, links are content.
  const omitsHere = omitsLinks && !isPart(region.element) && !/^(?:li|dd|table|figure)$/.test(region.element.name);
  for (const child of region.children) {
    const { element } = child;
    const isMasthead = element.name === 'header' && isLinkBox(child);
    const isDispensable = child.isFurniture && (child.specimens === 0 || isComments(element));
    if (isMasthead || isDispensable || (omitsHere && !isPart(element) && isLinkBox(child))) omitted.add(element);
    else collectOmitted(child, omitsHere, omitted);
  }
}

/** The nearest `h1` in front of a text that has none. */
function headlineBefore(root: Region): Element | undefined {
  if (root.headline) return undefined;
  for (let region = root; region.parent; region = region.parent) {
    const siblings = region.parent.children;
    const holder = siblings.slice(0, siblings.indexOf(region)).findLast((one) => one.headline && !one.isFurniture);
    if (holder) return holder.headline;
  }
  return undefined;
}

export function mainContent(body: Element): Content {
  const page = measure(body);
  const best = richest(page);
  const main = findMain(page);
  const bestInMain = main && richest(main);
  const trustsMain = main && bestInMain && (best.worth < ARTICLE_CHARS * 2 || bestInMain.worth > best.worth / 4);
  const [top, core] = trustsMain ? [main, bestInMain] : [page, best];
  const isArticle = core.worth >= ARTICLE_CHARS || top.chars < core.chars;
  const root = isArticle ? widen(narrow(core, core.worth * DOMINANT_SHARE), top) : top;
  const omitted = new Set<Element>();
  collectOmitted(root, isArticle && root.linkChars < root.chars / 2, omitted);
  const headline = headlineBefore(root);
  return { roots: headline ? [headline, root.element] : [root.element], omitted, chars: root.chars };
}
