import type { Document, Element, ParentNode } from 'domhandler';
import type { Parser, Token, TreeAdapter } from 'parse5';
import type { Htmlparser2TreeAdapterMap as Nodes } from 'parse5-htmlparser2-tree-adapter';
import { lazy } from '../../load.ts';
import { appendChild, createAdapter } from './adapter.ts';
import * as syntax from './syntax.ts';

type Parse5 = typeof import('parse5');

const parse5 = lazy<Parse5>('parse5');

/** As in Chromium, elements that would nest deeper become siblings. Code that walks a tree may therefore recurse. */
export const MAX_DEPTH = 512;

/** Unclosed formatting elements are reopened in every later block, so a long list of them multiplies the tree. */
const MAX_FORMATTING_ELEMENTS = 64;

/** Directly inside these, the parser treats white space and other characters differently. */
const SORTS_TEXT = new Set([undefined, 'html', 'head', 'frameset', 'colgroup', 'template']);
const TEXT_RUN = /[\t\n\f ]+|\0+|[^\t\n\f \0]+/g;

let adapter: TreeAdapter<Nodes> | undefined;

function isBlank(text: string): boolean {
  for (let i = 0; i < text.length; i++) if (text[i] === '\r' || !syntax.isSpace(text.charCodeAt(i))) return false;
  return true;
}

function moveChildren(donor: ParentNode, recipient: ParentNode): void {
  for (const child of donor.children.splice(0)) {
    child.prev = child.next = null;
    appendChild(recipient, child);
  }
}

/**
 * Feeds parse5's tree construction with whole tags and runs of text. Its own tokenizer, which takes one character at a
 * time, is most of what parse5 costs.
 */
class TreeBuilder {
  readonly #library = parse5();
  readonly #types = this.#library.Token.TokenType;
  readonly #parser: Parser<Nodes>;
  readonly #html: string;
  readonly #hasNul: boolean;
  /** The elements that were closed early at the depth limit, whose end tags are still to come. */
  readonly #closedEarly: string[] = [];
  #reopenBudget: number;

  constructor(html: string) {
    adapter ??= createAdapter();
    this.#parser = new this.#library.Parser({ treeAdapter: adapter });
    this.#parser._adoptNodes = moveChildren;
    this.#html = html.includes('\r') ? html.replace(/\r\n?/g, '\n') : html;
    this.#hasNul = html.includes('\0');
    this.#reopenBudget = 10_000 + html.length / 4;
  }

  build(): Document {
    const html = this.#html;
    let textStart = 0;
    for (let at = html.indexOf('<'); at >= 0; at = html.indexOf('<', Math.max(at + 1, textStart))) {
      const opening = syntax.openingAt(html, at);
      if (opening === 'text') continue;
      if (at > textStart) this.#text(syntax.decodeText(html.slice(textStart, at)));
      if (opening === 'start') textStart = this.#startTag(at);
      else if (opening === 'end') textStart = this.#endTag(at);
      else if (opening === 'bogus') textStart = this.#declaration(at);
      else {
        const { data, end } = syntax.readComment(html, at);
        this.#comment(data);
        textStart = end;
      }
    }
    this.#text(syntax.decodeText(html.slice(textStart)));
    this.#parser.onEof({ type: this.#types.EOF, location: null });
    return this.#parser.document;
  }

  #text(chars: string): void {
    const { skipNextNewLine, openElements } = this.#parser;
    this.#limitReopening();
    if (this.#hasNul || skipNextNewLine || SORTS_TEXT.has((openElements.current as Element).name)) {
      for (const run of chars.match(TEXT_RUN) ?? []) this.#run(run);
    } else if (chars) this.#run(chars);
  }

  #run(chars: string): void {
    const { NULL_CHARACTER, WHITESPACE_CHARACTER, CHARACTER } = this.#types;
    if (isBlank(chars)) this.#parser.onWhitespaceCharacter({ type: WHITESPACE_CHARACTER, chars, location: null });
    else if (chars[0] === '\0') this.#parser.onNullCharacter({ type: NULL_CHARACTER, chars, location: null });
    else this.#parser.onCharacter({ type: CHARACTER, chars, location: null });
  }

  #comment(data: string): void {
    this.#parser.onComment({ type: this.#types.COMMENT, data: syntax.withoutNul(data), location: null });
  }

  #token(
    type: Token.TagToken['type'],
    tagName: string,
    attrs: syntax.Attribute[],
    selfClosing = false,
  ): Token.TagToken {
    const tagID = this.#library.html.getTagID(tagName);
    return { type, tagName, tagID, selfClosing, ackSelfClosing: false, attrs, location: null };
  }

  #startTag(at: number): number {
    const html = this.#html;
    const tag = syntax.readTag(html, at + 1);
    if (!tag) return html.length;
    for (const attr of tag.attrs) {
      attr.value = syntax.decodeAttribute(this.#hasNul ? syntax.withoutNul(attr.value) : attr.value);
    }
    this.#limitDepth();
    this.#limitReopening();
    this.#parser.onStartTag(this.#token(this.#types.START_TAG, tag.name, tag.attrs, tag.selfClosing));

    const { tokenizer } = this.#parser;
    const { DATA, RCDATA } = this.#library.TokenizerMode;
    if (tokenizer.state === DATA) return tag.end;
    const end = syntax.rawTextEnd(html, tag.end, tag.name);
    const text = syntax.withoutNul(html.slice(tag.end, end));
    this.#text(tokenizer.state === RCDATA ? syntax.decodeText(text) : text);
    tokenizer.state = DATA;
    return end;
  }

  #endTag(at: number): number {
    const tag = syntax.readTag(this.#html, at + 2);
    if (!tag) return this.#html.length;
    if (this.#closedEarly.length > 0 && this.#wasClosedEarly(tag.name)) return tag.end;
    this.#parser.onEndTag(this.#token(this.#types.END_TAG, tag.name, tag.attrs));
    return tag.end;
  }

  /** A doctype, a CDATA section, or something that is read as a comment. */
  #declaration(at: number): number {
    const html = this.#html;
    const { tokenizer } = this.#parser;
    if (tokenizer.inForeignNode && html.startsWith('<![CDATA[', at)) {
      const end = syntax.find(html, ']]>', at);
      this.#text(html.slice(at + '<![CDATA['.length, end));
      return end + ']]>'.length;
    }
    const end = syntax.find(html, '>', at);
    const source = html.slice(at, end);
    if (/^<!doctype/i.test(source)) tokenizer.write(`${source}>`, false);
    else if (source !== '</') this.#comment(source.slice(source[1] === '?' ? 1 : 2));
    return end + 1;
  }

  #limitDepth(): void {
    const { openElements } = this.#parser;
    if (openElements.stackTop < MAX_DEPTH) return;
    const name = (openElements.current as Element).name.toLowerCase();
    this.#closedEarly.push(name);
    this.#parser.onEndTag(this.#token(this.#types.END_TAG, name, []));
    // One start tag can open several elements, and an end tag can be ignored.
    if (openElements.stackTop >= MAX_DEPTH) {
      openElements.shortenToLength(MAX_DEPTH);
      this.#parser._resetInsertionMode();
    }
  }

  #wasClosedEarly(name: string): boolean {
    const { stackTop } = this.#parser.openElements;
    if (stackTop < MAX_DEPTH - 1) this.#closedEarly.length = 0;
    if (stackTop !== MAX_DEPTH - 1 || this.#closedEarly.at(-1) !== name) return false;
    this.#closedEarly.pop();
    return true;
  }

  #limitReopening(): void {
    const { entries } = this.#parser.activeFormattingElements;
    if (entries.length <= 8) return;
    this.#reopenBudget -= entries.length;
    entries.length = Math.min(entries.length, this.#reopenBudget > 0 ? MAX_FORMATTING_ELEMENTS : 8);
  }
}

/** The tree that a browser builds, in the nodes that cheerio uses. */
export function parseHtml(html: string): Document {
  return new TreeBuilder(html).build();
}
