import type { AnyNode, ChildNode, Element, ParentNode } from 'domhandler';

const HTML_NAMESPACE = 'http://www.w3.org/1999/xhtml';

export const isElement = (node: AnyNode): node is Element =>
  node.type === 'tag' || node.type === 'script' || node.type === 'style';

export const isHtmlElement = (element: Element): boolean => element.namespace === HTML_NAMESPACE;

/** The elements inside `root` that pass the test, in document order. A template's content is not part of the document. */
export function elementsIn(root: ParentNode, test: (element: Element) => boolean, limit = Infinity): Element[] {
  const found: Element[] = [];
  let node: ChildNode | undefined = root.children[0];
  while (node) {
    if (isElement(node)) {
      if (test(node) && found.push(node) >= limit) break;
      if (node.children.length > 0) {
        node = node.children[0];
        continue;
      }
    }
    while (!node.next) {
      if (node.parent === root) return found;
      node = node.parent as Element;
    }
    node = node.next;
  }
  return found;
}

/** The elements that a browser sets apart from the text around them. */
export const BLOCKS = new Set(
  `address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure footer
  form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main menu nav ol option p plaintext pre search section
  summary table tbody td tfoot th thead tr ul xmp`.split(/\s+/),
);
