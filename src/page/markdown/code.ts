import type { Element, ParentNode } from 'domhandler';
import { BLOCKS, isElement } from '../html/nodes.ts';
import { isUnread } from './furniture.ts';
import { fenceFor } from './inline.ts';

const LANGUAGE = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#-]+)/;
const LINE_NUMBERS = /(?:^|\s)(?:linenos?|linenodiv|line-?number|line-numbers-rows|gutter|lnt?)(?:\s|$)/;

/** Whether an element holds the line numbers that a highlighter sets beside code. */
export const isGutter = ({ name, attribs }: Element): boolean =>
  name !== 'pre' && name !== 'code' && attribs.class !== undefined && LINE_NUMBERS.test(attribs.class);

function collectCode(parent: ParentNode, pieces: string[]): void {
  for (const node of parent.children) {
    if (node.type === 'text') pieces.push(node.data);
    else if (!isElement(node) || isUnread(node) || node.name === 'button' || isGutter(node)) continue;
    else if (node.name === 'br') pieces.push('\n');
    else {
      collectCode(node, pieces);
      if (BLOCKS.has(node.name) && node.name !== 'td' && !pieces.at(-1)?.endsWith('\n')) pieces.push('\n');
    }
  }
}

/** Highlighters name the language on the `pre`, on the `code` inside it, or on a wrapper. */
function languageOf(pre: Element): string {
  for (const node of [pre.children.find(isElement), pre, pre.parent, pre.parent?.parent]) {
    if (!node || !isElement(node)) continue;
    const { attribs } = node;
    const name = attribs['data-language'] ?? attribs['data-lang'] ?? LANGUAGE.exec(attribs.class ?? '')?.[1];
    if (name) return /^[\w+#-]+$/.test(name) && name !== 'default' && name !== 'none' ? name : '';
  }
  return '';
}

export function fenced(code: string, language: string): string {
  const fence = fenceFor(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function codeBlock(pre: Element): string {
  const pieces: string[] = [];
  collectCode(pre, pieces);
  const code = pieces.join('').replace(/\r\n?/g, '\n').trimEnd();
  const firstLine = code.lastIndexOf('\n', code.search(/\S/)) + 1;
  return code && fenced(code.slice(firstLine), languageOf(pre));
}
