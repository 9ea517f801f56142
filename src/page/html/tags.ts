import { find, openingAt, RAW_TEXT, rawTextEnd, readComment, readTag, type Tag } from './syntax.ts';

/** Walks over the tags of a page without building a tree. */
export class Tags {
  /** Whether the tag that `next` returned is an end tag. */
  isEnd = false;
  /** Inside SVG and MathML, CDATA sections hold text. */
  inForeign = false;
  at = 0;
  readonly #html: string;

  constructor(html: string) {
    this.#html = html;
  }

  /** Passes over what a sticky pattern matches, many times faster than it would be read, and returns its group. */
  skip(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.#html);
    if (match) this.at = pattern.lastIndex;
    return match?.[1];
  }

  next(): Tag | undefined {
    const html = this.#html;
    while (this.at < html.length) {
      const at = find(html, '<', this.at);
      const opening = openingAt(html, at);
      if (opening === 'start' || opening === 'end') {
        this.isEnd = opening === 'end';
        const tag = readTag(html, at + (this.isEnd ? 2 : 1));
        this.at = tag?.end ?? html.length;
        return tag;
      }
      if (opening === 'text') this.at = at + 1;
      else if (opening === 'comment') this.at = readComment(html, at).end;
      else this.at = find(html, this.inForeign && html.startsWith('<![CDATA[', at) ? ']]>' : '>', at) + 1;
    }
    return undefined;
  }

  /** Passes over the content of the element that was just opened, if it is one that holds no markup, and returns it. */
  rawText(name: string): string {
    if (!RAW_TEXT.has(name)) return '';
    const from = this.at;
    this.at = rawTextEnd(this.#html, from, name);
    return this.#html.slice(from, this.at);
  }
}
