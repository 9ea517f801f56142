// Tells a page's furniture (menus, banners, comments, share buttons) from its content, by what the markup says.
import type { Element } from 'domhandler';
import { isElement } from '../html/nodes.ts';
import { copyOf, textOf } from '../text.ts';

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

/** Elements that hold no text to read. */
const UNREAD =
  words(`script style noscript template head title svg canvas iframe noembed noframes object embed audio video
  select datalist textarea input map rp`);

const TAGS = words('nav aside footer dialog button');
const ROLES = words(
  'navigation banner contentinfo complementary search dialog alertdialog menu menubar toolbar tooltip',
);

/** Words of a class or an id. */
const NAMES =
  words(`nav navbar navigation navheader navfooter menu menubar breadcrumb breadcrumbs crumbs pagination pager
  footer masthead sidebar sphinxsidebar rail toolbar skip share sharing sharebar sharetools social related recommended
  recommendations popular trending promo promos sponsor sponsored ad ads advert advertisement advertising adsense outbrain
  taboola newsletter subscribe subscription signup login cookie cookies consent gdpr popup modal overlay banner comment
  comments commentlist disqus replies respond tags byline noprint navbox catlinks printfooter toplang bottomlang
  quickview feedback`);
const NOT_A_NAME = /^(?:has|with|no|is|tag|category|topic|module|language|lang|token|hljs)[-_]|[:[]/;
const SITE_HEADER = /^(?:page|site|global)?[-_]?header$/i;
/** On other elements, an id is mostly the target of a link. */
const ID_NAMES_ROLE = /^(?:div|section|ul|ol|table|td|form|header)$/;
const PART_CLASS = /^(?:section|(?:ref)?sect\d|refentry|reference|chapter|appendix|part|preface|book)$/;
const HIDING_CLASS = /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text|mw-editsection)(?:\s|$)/;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

const MAX_KEPT_NAMES = 5000;
const MAX_NAME_CHARS = 500;
/** The pages of a site repeat their classes. */
const verdicts = new Map<string, boolean>();

function namesFurniture(names: string | undefined): boolean {
  if (!names || names.length > MAX_NAME_CHARS) return false;
  let verdict = verdicts.get(names);
  if (verdict === undefined) {
    verdict = names
      .split(/\s+/)
      .filter((name) => !NOT_A_NAME.test(name))
      .flatMap((name) => name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/))
      .some((word) => NAMES.has(word.toLowerCase()));
    if (verdicts.size >= MAX_KEPT_NAMES) verdicts.clear();
    verdicts.set(copyOf(names), verdict);
  }
  return verdict;
}

export const isHeading = ({ name }: Element): boolean => name.length === 2 && /^h[1-6]$/.test(name);

/** A chapter or section of a manual, as Sphinx, DocBook, Asciidoctor and their kind mark one. */
export function isPart({ name, attribs, children }: Element): boolean {
  if (name === 'div') return PART_CLASS.test(attribs.class ?? '');
  // Only a few anchors come before the heading.
  return (
    name === 'section' && 'id' in attribs && children.slice(0, 16).some((node) => isElement(node) && isHeading(node))
  );
}

/** The sign beside a heading that links to it. */
export function isPermalink(element: Element): boolean {
  return element.attribs.href?.[0] === '#' && /^[#¶§🔗\u200b]$/u.test(textOf(element));
}

export const isComments = ({ attribs }: Element): boolean => /comment|disqus/i.test(`${attribs.id} ${attribs.class}`);

/** Inside a manual's part, "comments" or "cookie-objects" is a subject and not a role, and a sidebar is content. */
function isInPart({ name, parent }: Element): boolean {
  return [parent, parent?.parent].some(
    (node) => node && isElement(node) && ('id' in node.attribs || name === 'table') && isPart(node),
  );
}

export function isHidden({ attribs }: Element): boolean {
  const { hidden, style, class: names } = attribs;
  if (attribs.role === 'tabpanel') return false;
  return (
    (hidden !== undefined && hidden !== 'until-found') ||
    attribs['aria-hidden'] === 'true' ||
    (style !== undefined && HIDING_STYLE.test(style)) ||
    (names !== undefined && HIDING_CLASS.test(names))
  );
}

export const isUnread = ({ name }: Element): boolean => UNREAD.has(name);

/** Whether the markup suggests that an element is not content. A wrapper of the whole page may look so too. */
export function seemsFurniture(element: Element): boolean {
  const { name, attribs, parent } = element;
  if (name === 'body' || name === 'main' || isHeading(element)) return isHidden(element);
  if (isHidden(element) || ROLES.has(attribs.role ?? '')) return true;
  if (name === 'aside' && /note|topic|admonition|callout/.test(`${attribs.class} ${attribs.role}`)) return false;
  if (name === 'footer' && (parent as Element).name === 'blockquote') return false;
  const id = ID_NAMES_ROLE.test(name) ? attribs.id : undefined;
  const isSuspect = TAGS.has(name) || namesFurniture(attribs.class) || namesFurniture(id) || SITE_HEADER.test(id ?? '');
  return isSuspect && !isInPart(element) && !(name === 'div' && isPart(element));
}
