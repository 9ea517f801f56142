import type { AnyNode, Element } from 'domhandler';
import { parseJson } from '../../page/json.ts';
import { oncePerPage, type Source } from '../../page/source.ts';

/** Several fields often read the same script, which can be most of the page. */
const parsedOn = oncePerPage(() => new Map<Element, unknown>());

function tryJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** The JSON in `text`, also as scripts have it: in a comment or CDATA, assigned to a name, with bare line breaks. */
export function jsonInText(text: string): unknown {
  const whole = tryJson(text);
  if (whole !== undefined) return whole;
  const bare = text.replace(/<!\[CDATA\[|\]\]>/g, '').replace(/[\t\n\r]/g, ' ');
  const end = Math.max(bare.lastIndexOf('}'), bare.lastIndexOf(']')) + 1;
  return tryJson(bare.slice(bare.search(/\{|(?<![\w\]])\[/), end));
}

/** Unlike the text that a reader sees, this keeps white space, which JSON's strings may hold. */
function rawText(node: AnyNode): string {
  if (node.type === 'text') return node.data;
  return 'children' in node ? node.children.map(rawText).join('') : '';
}

/** The JSON in an element's text, or `undefined`. */
export function jsonInElement(element: Element, page: Source): unknown {
  const parsed = parsedOn(page);
  if (!parsed.has(element)) parsed.set(element, jsonInText(rawText(element)));
  return parsed.get(element);
}
