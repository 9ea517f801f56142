import { isHtml } from './media-type.ts';
import { documentOf, selectAll, selectFirst, textOf } from './select.ts';
import { oncePerPage, type Source } from './source.ts';

/** Where a page leads. */
export interface Links {
  /** The URL that relative links start from. */
  base: string;
  /** The links as written, with entities decoded and without fragments. */
  hrefs: readonly string[];
  /** The http(s) URL, without fragment, that a browser would request for a link on this page. */
  resolve(href: string): URL | undefined;
}

const LINKS = 'a[href], area[href], frame[src], iframe[src]';

export function hrefsIn(page: Source, selector: string): string[] {
  if (!isHtml(page.contentType)) return [];
  return selectAll(documentOf(page), selector)
    .flatMap((match) => ((match.attribs.href ?? match.attribs.src) ? [match] : selectAll(match, LINKS)))
    .map(({ attribs }) => (attribs.href ?? attribs.src ?? '').replace(/#.*/s, ''))
    .filter(Boolean);
}

export const linksOf = oncePerPage((page): Links => {
  const declared = isHtml(page.contentType) ? selectFirst(documentOf(page), 'base[href]')?.attribs.href : undefined;
  const base = URL.parse(declared ?? '', page.url)?.href ?? page.url;
  return {
    base,
    hrefs: hrefsIn(page, LINKS),
    resolve(href) {
      const url = URL.parse(href.replace(/#.*/s, ''), base);
      return url && /^https?:$/.test(url.protocol) ? url : undefined;
    },
  };
});

export function titleOf(page: Source): string | null {
  if (!isHtml(page.contentType)) return null;
  const title = selectFirst(documentOf(page), 'title');
  return title ? textOf(title) : '';
}
