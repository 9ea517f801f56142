import type { AnyNode, ParentNode } from 'domhandler';
import { BLOCKS, isElement } from './html/nodes.ts';

const UNSEEN = new Set(['script', 'style', 'noscript', 'template', 'iframe', 'noembed', 'noframes']);

/** V8 keeps a whole string alive for as long as any slice of it lives. */
export const copyOf = (slice: string): string => ` ${slice}`.slice(1);

export const collapseSpace = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, ' ');

function textIn(parent: ParentNode): string {
  let text = '';
  for (const node of parent.children) {
    if (node.type === 'text') text += node.data;
    else if (node.type === 'cdata') text += textIn(node);
    else if (!isElement(node)) continue;
    else if (node.namespace === undefined) text += textIn(node);
    else if (BLOCKS.has(node.name) || node.name === 'br') text += ` ${textIn(node)} `;
    else if (!UNSEEN.has(node.name)) text += textIn(node);
  }
  return text;
}

/** A node's text as a reader sees it: white space is collapsed, blocks stand apart, and scripts inside are left out. */
export function textOf(node: AnyNode): string {
  const text = 'children' in node ? textIn(node) : node.data;
  return collapseSpace(text).trim();
}
