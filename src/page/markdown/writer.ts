import type { Element } from 'domhandler';
import { BLOCKS, elementsIn, isElement } from '../html/nodes.ts';
import { collapseSpace, textOf } from '../text.ts';
import { Blocks } from './blocks.ts';
import { codeBlock, isGutter } from './code.ts';
import { isHeading, isHidden, isPermalink, isUnread } from './furniture.ts';
import { escapeText, Paragraph, PLAIN, type Style } from './inline.ts';
import type { Content } from './main-content.ts';
import { gridOf, tableBlock } from './table.ts';

type Resolve = (written: string) => URL | undefined;

const MARK_OF = new Map<string, keyof Style>([
  ...['b', 'strong'].map((name) => [name, 'strong'] as const),
  ...['i', 'em', 'cite', 'dfn', 'var'].map((name) => [name, 'emphasis'] as const),
  ...['s', 'del', 'strike'].map((name) => [name, 'strike'] as const),
  ...['code', 'kbd', 'samp', 'tt'].map((name) => [name, 'code'] as const),
]);

const SAFE_SCHEME = /^(?:https?|ftp|mailto|tel):$/;

/** What would open a heading, quote, list, rule or table at the start of a line. */
const BLOCK_START = /^(?:[#>+=|:-]|\d+[.)](?= |$))/;

const escapeLine = (line: string): string =>
  line.trim().replace(BLOCK_START, (start) => `${start.slice(0, -1)}\\${start.at(-1)}`);

const isBackToTop = ({ attribs, firstChild }: Element): boolean =>
  attribs.href?.[0] === '#' && !!firstChild && isElement(firstChild) && /\btop$/i.test(firstChild.attribs.alt ?? '');

class Writer {
  readonly #blocks = new Blocks();
  readonly #paragraph = new Paragraph();
  readonly #omitted: Set<Element>;
  readonly #resolve: Resolve;
  /** Headings and table cells have one line, on which blocks only break the text. */
  #oneLine: 'heading' | 'cell' | undefined;

  constructor(omitted: Set<Element>, resolve: Resolve) {
    this.#omitted = omitted;
    this.#resolve = resolve;
  }

  write(roots: Element[]): string {
    for (const root of roots) this.#block(root, PLAIN);
    return this.#blocks.toString();
  }

  #children(parent: Element, style: Style): void {
    for (const node of parent.children) {
      if (node.type === 'text') this.#paragraph.addText(node.data, style);
      else if (isElement(node)) this.#element(node, style);
    }
  }

  #element(element: Element, style: Style): void {
    if (isUnread(element) || isGutter(element) || this.#omitted.has(element)) return;
    if (BLOCKS.has(element.name)) this.#block(element, style);
    else if (!isHidden(element)) this.#inline(element, style);
  }

  #inline(element: Element, style: Style): void {
    const { name, attribs } = element;
    const mark = MARK_OF.get(name);
    if (mark) this.#children(element, style.code || style[mark] ? style : { ...style, [mark]: true });
    else if (name === 'a') this.#link(element, style);
    else if (name === 'sup' || name === 'sub') this.#shifted(element, style);
    else if (name === 'br') this.#paragraph.addBreak();
    else if (name === 'img') this.#image(element, style);
    else if (name === 'math') {
      const tex = elementsIn(element, (inner) => inner.name === 'annotation', 1)[0];
      this.#paragraph.addText(attribs.alttext ?? textOf(tex ?? element), { ...style, code: true });
    } else if (name !== 'button' || this.#oneLine) this.#children(element, style);
  }

  /** Markdown has no syntax for these, and without them 2 to the 53rd would read as 253. */
  #shifted(element: Element, style: Style): void {
    const { name, firstChild } = element;
    const isMarked = firstChild?.type === 'text' && firstChild === element.lastChild && firstChild.data.trim() !== '';
    if (isMarked) this.#paragraph.addMarkup(`<${name}>`, style);
    this.#children(element, style);
    if (isMarked) this.#paragraph.addMarkup(`</${name}>`, style);
  }

  #destination(written: string | undefined): string {
    const url = written === undefined ? undefined : this.#resolve(written);
    if (!url || !SAFE_SCHEME.test(url.protocol)) return '';
    return url.href.replace(/[\\()]|&(?=#?\w+;)|[ <>`|]/g, (char) =>
      /[\\()&]/.test(char) ? `\\${char}` : encodeURI(char),
    );
  }

  #link(element: Element, style: Style): void {
    const { href } = element.attribs;

    if (isPermalink(element) || isBackToTop(element)) return;
    // A heading that links to itself is only a heading.

    const link = href?.[0] === '#' && this.#oneLine === 'heading' ? '' : this.#destination(href);
    this.#children(element, link ? { ...style, link } : style);
  }

  #image({ attribs }: Element, style: Style): void {
    if (attribs.width === '1' || attribs.width === '0') return;
    // Where a script loads the image later, `src` is a placeholder.
    const source = this.#destination(attribs['data-src'] || attribs['data-original'] || attribs.src || undefined);
    if (source)
      this.#paragraph.addMarkup(`![${escapeText(collapseSpace(attribs.alt ?? '').trim())}](${source})`, style);
  }

  #endParagraph(): void {
    if (this.#oneLine) {
      this.#paragraph.addBreak();
      return;
    }
    const text = this.#paragraph.take();
    if (!text.includes('\n')) this.#blocks.add(escapeLine(text));
    else for (const part of text.split(/\n\s*\n/)) this.#blocks.add(part.split('\n').map(escapeLine).join('  \n'));
  }

  #line(element: Element, kind: 'heading' | 'cell', style: Style): string {
    this.#oneLine = kind;
    this.#children(element, style);
    this.#oneLine = undefined;
    return this.#paragraph.take().replace(/ ?\n\s*/g, kind === 'cell' ? '<br>' : ' ');
  }

  #block(element: Element, style: Style): void {
    const { name } = element;
    this.#endParagraph();
    if (this.#oneLine) this.#children(element, style);
    else if (isHeading(element)) this.#heading(element, style);
    else if (name === 'pre' || name === 'listing' || name === 'xmp') this.#blocks.add(codeBlock(element));
    else if (name === 'ul' || name === 'ol' || name === 'menu') this.#list(element, style);
    else if (name === 'blockquote') this.#nest(element, style, '> ', false);
    else if (name === 'table') this.#table(element, style);
    else if (name === 'hr') this.#blocks.add('***');
    else if (name === 'dt' || name === 'summary') this.#term(element, style);
    else this.#children(element, style);
    this.#endParagraph();
  }

  #heading(element: Element, style: Style): void {
    const text = this.#line(element, 'heading', style).replace(/(?<=^| )#+$/, '\\$&');
    if (text) this.#blocks.add(`${'#'.repeat(Number(element.name[1]))} ${text}`);
  }

  /** Sphinx marks a signature with the class `sig`. It is one piece of code, whatever links it holds. */
  #term(element: Element, style: Style): void {
    if (!/(?:^| )sig(?: |$)/.test(element.attribs.class ?? '')) this.#children(element, { ...style, strong: true });
    else this.#paragraph.addText(textOf(element).replace(/(?:\[source\])?[¶#]?$/, ''), { ...PLAIN, code: true });
  }

  #nest(element: Element, style: Style, marker: string, isTight: boolean): boolean {
    return this.#blocks.within(marker, marker === '> ' ? marker : ' '.repeat(marker.length), isTight, () => {
      this.#children(element, style);
      this.#endParagraph();
    });
  }

  #list(list: Element, style: Style): void {
    let number = /^\d{1,8}$/.test(list.attribs.start ?? '') ? Number(list.attribs.start) : 1;
    // Only a list that starts at 1 can interrupt a paragraph.
    let isTight = this.#blocks.isInItem && number === 1;
    for (const node of list.children) {
      if (node.type === 'text') this.#paragraph.addText(node.data, style);
      else if (!isElement(node)) continue;
      else if (node.name !== 'li') this.#element(node, style);
      else if (!this.#omitted.has(node)) {
        this.#endParagraph();
        if (!this.#nest(node, style, list.name === 'ol' ? `${number}. ` : '- ', isTight)) continue;
        isTight = true;
        number++;
      }
    }
  }

  #table(table: Element, style: Style): void {
    const grid = gridOf(table);
    if (!grid) {
      this.#children(table, style);
      return;
    }
    for (const node of table.children) if (isElement(node) && node.name === 'caption') this.#element(node, style);
    this.#blocks.add(tableBlock(grid, (cell) => this.#line(cell, 'cell', style)));
  }
}

/** GitHub Flavored Markdown for a page's content. */
export function writeMarkdown({ roots, omitted }: Content, resolve: Resolve): string {
  return new Writer(omitted, resolve).write(roots);
}
