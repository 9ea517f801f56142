import type { ChildNode, Element, ParentNode } from 'domhandler';
import type { Token, TreeAdapter } from 'parse5';
import type { Htmlparser2TreeAdapterMap as Nodes } from 'parse5-htmlparser2-tree-adapter';
import { lazy } from '../../load.ts';

const domhandler = lazy<typeof import('domhandler')>('domhandler');
const stock = lazy<typeof import('parse5-htmlparser2-tree-adapter')>('parse5-htmlparser2-tree-adapter');

export function appendChild(parent: ParentNode, node: ChildNode): void {
  const { children } = parent;
  node.parent = parent;
  if (children.length === 0) {
    // Most elements have one child, and a first push would reserve room for 16 more.
    parent.children = [node];
    return;
  }
  const last = children[children.length - 1] as ChildNode;
  last.next = node;
  node.prev = last;
  children.push(node);
}

// The parser moves nodes only near the end of their parent, so searching from the start would be quadratic.
function insertBefore(parent: ParentNode, node: ChildNode, next: ChildNode): void {
  parent.children.splice(parent.children.lastIndexOf(next), 0, node);
  node.parent = parent;
  node.prev = next.prev;
  node.next = next;
  if (next.prev) next.prev.next = node;
  next.prev = node;
}

function detachNode(node: ChildNode): void {
  const { parent, prev, next } = node;
  parent?.children.splice(parent.children.lastIndexOf(node), 1);
  if (prev) prev.next = next;
  if (next) next.prev = prev;
  node.parent = node.prev = node.next = null;
}

/** The name as it is written, so that `xlink:href` stays apart from `href`. */
const nameOf = ({ prefix, name }: Token.Attribute): string => (prefix ? `${prefix}:${name}` : name);

function adoptAttributes({ attribs }: Element, attrs: Token.Attribute[]): void {
  for (const { name, value } of attrs) if (!Object.hasOwn(attribs, name)) attribs[name] = value;
}

/** parse5's own adapter for cheerio's nodes, without the three dictionaries that it gives every element. */
export function createAdapter(): TreeAdapter<Nodes> {
  const { Element, Text } = domhandler();
  return {
    ...stock().adapter,
    appendChild,
    insertBefore,
    detachNode,
    adoptAttributes,
    createElement(name, namespace, attrs) {
      const attribs: Record<string, string> = {};
      for (const attr of attrs) attribs[nameOf(attr)] = attr.value;
      const element = new Element(name, attribs, []);
      element.namespace = namespace;
      return element;
    },
    insertText(parent, text) {
      const { children } = parent;
      const last = children.length > 0 ? children[children.length - 1] : undefined;
      if (last?.type === 'text') last.data += text;
      else appendChild(parent, new Text(text));
    },
    insertTextBefore(parent, text, next) {
      if (next.prev?.type === 'text') next.prev.data += text;
      else insertBefore(parent, new Text(text), next);
    },
  };
}
