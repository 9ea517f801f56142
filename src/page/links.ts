import type { Element } from 'domhandler';
import { lazy } from '../load.ts';
import { documentOf } from './document.ts';
import { decode, keepsAscii, latin1 } from './encoding.ts';
import { elementsIn } from './html/nodes.ts';
import { linkAttribute, linkOf, type Outline, outlineOfTree, scanOutline } from './html/outline.ts';
import { parseHtml } from './html/tree.ts';
import { asHtml } from './html/xhtml.ts';
import { isHtml } from './media-type.ts';
import { selectAll } from './select.ts';
import { oncePerPage, type Source } from './source.ts';
import { copyOf, textOf } from './text.ts';

const whatwg = lazy<typeof import('@exodus/bytes/whatwg.js')>('@exodus/bytes/whatwg.js');

const NON_ASCII = /[\x80-\uffff]/;
const asIs = (text: string): string => text;

const outlineOf = oncePerPage((page): Outline | undefined => {
  if (!isHtml(page.contentType)) return undefined;
  const { encoding } = page;
  const decodePiece = (raw: string): string =>
    NON_ASCII.test(raw) ? decode(Buffer.from(raw, 'latin1'), encoding) : raw;
  const [markup, toText] = keepsAscii(encoding) ? [latin1(page.body), decodePiece] : [page.text, asIs];
  const scanned = scanOutline(asHtml(markup, page.contentType), toText);
  return scanned ?? outlineOfTree(documentOf(page));
});

/** As `document.title`, or null for a page that is not HTML. */
export function titleOf(page: Source): string | null {
  const outline = outlineOf(page);
  return outline ? copyOf((outline.title ?? '').replace(/[\t\n\f\r ]+/g, ' ').replace(/^ | $/g, '')) : null;
}

/** The URL in a value such as `5; url='/next'`. */
function refreshTarget(content: string): string {
  const rest = /^\s*[\d.]+(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*)/is.exec(content)?.[1] ?? '';
  return /^["']/.test(rest) ? (rest.split(rest.charAt(0), 2)[1] as string) : rest;
}

/** A browser sends the path in UTF-8, but the query in the page's encoding. */
function withEncodedQuery(href: string, encoding: string): string {
  if (encoding.startsWith('UTF') || encoding === 'replacement' || !NON_ASCII.test(href)) return href;
  // The URL parser removes this white space, so it must not be escaped first.
  const [, path, query, fragment] = /^([^?#]*)([^#]*)(.*)$/s.exec(href.replace(/[\t\n\r]|(?<! ) +$/g, '')) as string[];
  return `${path}${whatwg().percentEncodeAfterEncoding(encoding, query as string, ` "'<>`)}${fragment}`;
}

function hrefsOf(links: readonly string[], page: Source): string[] {
  const hrefs: string[] = [];
  let previous = '';
  for (const link of links) {
    const hash = link.indexOf('#');
    let href = hash < 0 ? link : link.slice(0, hash);
    if (href === previous || href === '') continue;
    previous = href;
    if (href.charCodeAt(href.length - 1) <= 32) {
      if (href.trim() === '') continue;
      // Spaces in front of a fragment are part of the URL, and would be trimmed once they stand at its end.
      if (hash > 0) href = href.replace(/(?<! ) +$/, (spaces) => '%20'.repeat(spaces.length));
    }
    hrefs.push(href.includes('?') ? withEncodedQuery(href, page.encoding) : href);
  }
  return hrefs;
}

function linksIn({ links, refreshes }: Outline): string[] {
  return refreshes.length > 0 ? links.concat(refreshes.map(refreshTarget)) : links;
}

/** The crawler runs no scripts, so what a page offers in their place is meant for it. */
function noscriptLinks(markup: string): string[] {
  return linksIn(scanOutline(markup, asIs) ?? outlineOfTree(parseHtml(markup)));
}

/** The URL that relative links start from. */
export const baseOf = oncePerPage((page): string => {
  // A route that reads the DOM needs no outline but for this, and few pages have a base.
  const mayHaveOne = outlineOf.isRead(page) || (isHtml(page.contentType) && /<base/i.test(page.text));
  const declared = mayHaveOne ? outlineOf(page)?.base : undefined;
  const base = declared ? URL.parse(withEncodedQuery(declared, page.encoding), page.url) : null;
  return base && base.protocol !== 'data:' && base.protocol !== 'javascript:' ? base.href : page.url;
});

/** The absolute form of any URL that is written on the page, with its fragment. */
export function absoluteUrl(page: Source, written: string): URL | undefined {
  const href = written.includes('?') ? withEncodedQuery(written, page.encoding) : written;
  return URL.parse(href, baseOf(page)) ?? undefined;
}

/** The http(s) URL, without fragment, that a browser would request for a link on this page. */
export function resolveLink(page: Source, href: string): URL | undefined {
  const url = absoluteUrl(page, href);
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') return undefined;
  if (url.href.includes('#')) url.hash = '';
  return url;
}

/**
 * A page's links as written, with entities decoded and without fragments. Some may be repeated. Each resolves alike on
 * every page with the same base, and keeps its page in memory unless it is copied.
 */
export const hrefsOn = oncePerPage((page): readonly string[] => {
  const outline = outlineOf(page);
  const { refresh } = page.headers;
  let links = outline ? linksIn(outline) : [];
  if (outline?.noscripts.length) links = links.concat(outline.noscripts.flatMap(noscriptLinks));
  // The header is read before any base element.
  if (refresh) links = [...links, URL.parse(refreshTarget(refresh) || 'about:blank', page.url)?.href ?? ''];
  return hrefsOf(links, page);
});

function linksAt(match: Element): string[] {
  const own = linkOf(match) ?? match.attribs.href ?? match.attribs.src;
  if (own !== undefined) return [own];
  const inside = elementsIn(match, ({ name }) => linkAttribute(name) !== undefined);
  if (inside.length > 0) return inside.map((element) => linkOf(element) ?? '');
  // Feeds and sitemaps write a link as an element's text.
  const isLinkElement = match.namespace === undefined && /^(?:link|loc)$/.test(match.name);
  return [textOf(match)].filter((text) => isLinkElement || /^https?:\/\/\S+$/i.test(text));
}

/** The link of each element, or else the links inside it, in the form of {@link hrefsOn}. Text is a link itself. */
export function hrefsAt(page: Source, matches: (Element | string)[]): string[] {
  return hrefsOf(
    matches.flatMap((match) => (typeof match === 'string' ? match : linksAt(match))),
    page,
  );
}

/** {@link hrefsAt} the elements that match `selector`. */
export function hrefsIn(page: Source, selector: string): string[] {
  return hrefsAt(page, selectAll(documentOf(page), selector));
}
