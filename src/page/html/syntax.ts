// Where each piece of HTML ends, by the rules of the standard's tokenizer. Every function takes a position in a string
// and looks only at ASCII, so it works on decoded text and on bytes read as Latin-1 alike.
import { lazy } from '../../load.ts';

const entities = lazy<typeof import('entities/decode')>('entities/decode');

/** Further attributes of a tag are dropped, since finding the repeated ones is quadratic. */
const MAX_ATTRIBUTES = 256;

export interface Attribute {
  name: string;
  value: string;
}

export interface Tag {
  name: string;
  /** The first of each name. Values are as written, with their entities. */
  attrs: Attribute[];
  selfClosing: boolean;
  /** The position after the `>`. */
  end: number;
}

/** What a `<` opens. `bogus` is read as a comment up to the next `>`, unless it is a doctype or CDATA. */
type Opening = 'start' | 'end' | 'comment' | 'bogus' | 'text';

const BANG = 33;
const DOUBLE_QUOTE = 34;
const SINGLE_QUOTE = 39;
const SLASH = 47;
const EQUALS = 61;
const GREATER = 62;
const QUESTION = 63;

export const isSpace = (code: number): boolean =>
  code <= 32 && (code === 32 || code === 10 || code === 9 || code === 13 || code === 12);

const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

/** Reading past the end with `charCodeAt` would throw V8 out of its optimised code. */
const codeAt = (html: string, at: number): number => (at < html.length ? html.charCodeAt(at) : -1);

export function openingAt(html: string, at: number): Opening {
  const code = codeAt(html, at + 1);
  if (isLetter(code)) return 'start';
  if (code === SLASH) return isLetter(codeAt(html, at + 2)) ? 'end' : at + 2 < html.length ? 'bogus' : 'text';
  if (code === BANG) return html.startsWith('--', at + 2) ? 'comment' : 'bogus';
  return code === QUESTION ? 'bogus' : 'text';
}

/** The position of `needle`, or the end of the page. */
export function find(html: string, needle: string, from: number): number {
  const at = html.indexOf(needle, from);
  return at < 0 ? html.length : at;
}

function skipSpace(html: string, from: number): number {
  let at = from;
  while (isSpace(codeAt(html, at))) at++;
  return at;
}

/** Names seen lately, by hash. Reusing the string saves cutting it out, lower-casing it and hashing it as a key. */
const names: string[] = new Array(1024).fill('');
const MAX_KEPT_NAME_CHARS = 32;

function isAt(html: string, from: number, name: string): boolean {
  for (let i = 0; i < name.length; i++) if (name.charCodeAt(i) !== html.charCodeAt(from + i)) return false;
  return true;
}

/** The name that starts at `from`, which has as many characters as it takes up. `stop` is one more that ends it. */
function readName(html: string, from: number, stop: number): string {
  let hash = html.charCodeAt(from);
  let at = from + 1;
  for (; at < html.length; at++) {
    const code = html.charCodeAt(at);
    if (code <= GREATER && (code === GREATER || code === stop || code === SLASH || isSpace(code))) break;
    hash = (hash * 31 + code) & 0xfffff;
  }
  const known = names[hash & 1023] as string;
  if (known.length === at - from && isAt(html, from, known)) return known;
  const name = html.slice(from, at).replace(/[A-Z]+|\0/g, (run) => (run === '\0' ? '\ufffd' : run.toLowerCase()));
  if (name.length > MAX_KEPT_NAME_CHARS) return name;
  // As a key, the name is interned: it no longer refers to the page, and compares by address.
  names[hash & 1023] = Object.keys({ [name]: 0 })[0] as string;
  return names[hash & 1023] as string;
}

export function attributeOf(attrs: Attribute[], name: string): string | undefined {
  for (const attr of attrs) if (attr.name === name) return attr.value;
  return undefined;
}

/** The tag whose name starts at `from`. There is none if the page ends inside it. */
export function readTag(html: string, from: number): Tag | undefined {
  const tagName = readName(html, from, GREATER);
  let attrs: Attribute[] = [];
  let selfClosing = false;
  for (let at = from + tagName.length; at < html.length; ) {
    const code = html.charCodeAt(at);
    if (code === GREATER) return { name: tagName, attrs, selfClosing, end: at + 1 };
    selfClosing = code === SLASH;
    if (selfClosing || isSpace(code)) {
      at++;
      continue;
    }
    const name = readName(html, at, EQUALS);
    let value = '';
    at = skipSpace(html, at + name.length);
    if (codeAt(html, at) === EQUALS) {
      const start = skipSpace(html, at + 1);
      const quote = codeAt(html, start);
      if (quote === DOUBLE_QUOTE || quote === SINGLE_QUOTE) {
        at = find(html, quote === DOUBLE_QUOTE ? '"' : "'", start + 1) + 1;
        value = html.slice(start + 1, at - 1);
      } else {
        for (at = start; at < html.length && html.charCodeAt(at) !== GREATER && !isSpace(html.charCodeAt(at)); ) at++;
        value = html.slice(start, at);
      }
    }
    // A first push would reserve room for 16 more.
    if (attrs.length === 0) attrs = [{ name, value }];
    else if (attrs.length < MAX_ATTRIBUTES && attributeOf(attrs, name) === undefined) attrs.push({ name, value });
  }
  return undefined;
}

const COMMENT_END = /--!?>|(?:--!|--?)?$/g;

/** The comment whose `<!--` is at `at`. */
export function readComment(html: string, at: number): { data: string; end: number } {
  const from = at + 4;
  if (html.startsWith('>', from)) return { data: '', end: from + 1 };
  if (html.startsWith('->', from)) return { data: '', end: from + 2 };
  COMMENT_END.lastIndex = from;
  const { index } = COMMENT_END.exec(html) as RegExpExecArray;
  return { data: html.slice(from, index), end: COMMENT_END.lastIndex };
}

const SCRIPT_TURN = /<!(?=--)|-->|<\/?script[\t\n\f\r />]/gi;

/** Inside `<!--`, a `<script>` makes the next `</script>` part of the text. */
function scriptEnd(html: string, from: number): number {
  let escapes = 0;
  SCRIPT_TURN.lastIndex = from;
  for (let turn = SCRIPT_TURN.exec(html); turn; turn = SCRIPT_TURN.exec(html)) {
    const kind = turn[0][1];
    if (kind === '!') escapes ||= 1;
    else if (kind === '-') escapes = 0;
    else if (kind !== '/') escapes &&= 2;
    else if (escapes === 2) escapes = 1;
    else return turn.index;
  }
  return html.length;
}

const END_TAGS = new Map(
  ['title', 'textarea', 'style', 'xmp', 'iframe', 'noembed', 'noframes', 'noscript'].map((name) => [
    name,
    new RegExp(`</${name}[\\t\\n\\f\\r />]`, 'gi'),
  ]),
);

/** The elements that hold text and no markup. */
export const RAW_TEXT = new Set([...END_TAGS.keys(), 'script', 'plaintext']);

/** Where the text of a {@link RAW_TEXT} element ends. */
export function rawTextEnd(html: string, from: number, name: string): number {
  if (name === 'script') return scriptEnd(html, from);
  const endTag = END_TAGS.get(name);
  if (!endTag) return html.length;
  endTag.lastIndex = from;
  return endTag.exec(html)?.index ?? html.length;
}

export const withoutNul = (text: string): string => (text.includes('\0') ? text.replaceAll('\0', '\ufffd') : text);

export const decodeText = (text: string): string => (text.includes('&') ? entities().decodeHTML(text) : text);

export const decodeAttribute = (value: string): string =>
  value.includes('&') ? entities().decodeHTMLAttribute(value) : value;
