import {
  type Document,
  isAlias,
  isMap,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
} from 'yaml';
import { CrawlError, messageOf } from '../errors.ts';
import { readTextFile } from '../text-file.ts';
import type { KeyPath, RecipeFile } from './spot.ts';

const QUOTE_HINT = "Put quotes around a value that begins with one of [ { * @ # > or holds ': ', ' #' or braces.";

/** Where the deepest part of `path` that the document has begins. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = ((pair?.key ?? node) as Scalar | undefined)?.range?.[0] ?? offset;
  }
  return offset;
}

/** `${NAME}` from the environment. It is put in after parsing, so that no value can change the recipe's structure. */
function expand(text: string): string {
  return text.replace(/(\$?)\$\{(\w+)\}/g, (whole, escaped: string, name: string) => {
    const value = escaped ? whole.slice(1) : process.env[name];
    if (value === undefined) throw new Error(`The environment variable ${name} is not set.`);
    return value;
  });
}

function finishScalar({ value, source = '', type }: Scalar): unknown {
  // A postcode 01234, a password 1e3 and a 64-bit id stay as they were typed.
  if (typeof value === 'number') return String(value) === source ? value : source;
  if (typeof value !== 'string') return value;
  const text = expand(value);
  return type === 'PLAIN' && /^(true|false)$/.test(text) ? text === 'true' : text;
}

/** In `price: div #price`, the selector is `div`. */
function mayBeCutSelector({ type, comment }: Scalar, ancestors: readonly unknown[]): boolean {
  const isRule = (node: unknown): boolean => isPair(node) && /^(each|fields|follow|into)$/.test(String(node.key));
  return type === 'PLAIN' && /^[a-z][\w-]*([ >]*[.@[].*)?$/i.test(comment ?? '') && ancestors.some(isRule);
}

function explain({ code, message }: YAMLError, path: string): string {
  if (/\.json$/i.test(path)) return `Not valid JSON: ${message}.`;
  if (code === 'MULTIPLE_DOCS') return 'A file holds one recipe, but --- begins another.';
  return /SCALAR_START|IMPLICIT_KEY|UNEXPECTED_TOKEN|ALIAS/.test(code) ? `${message}. ${QUOTE_HINT}` : `${message}.`;
}

/** Reads YAML, of which JSON is a part. Throws `INVALID_OPTIONS`. */
export function readYamlFile(path: string): RecipeFile {
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): string => `${path}:${lineCounter.linePos(offset).line}`;
  let offset: number | undefined;
  try {
    const text = readTextFile(path).replace(/\r\n?/g, '\n');
    const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
    const [fault] = [...document.errors, ...document.warnings];
    if (fault) {
      offset = fault.pos[0];
      throw new Error(explain(fault, path));
    }
    const warnings: string[] = [];
    visit(document, {
      Scalar(_, scalar, ancestors) {
        offset = scalar.range?.[0];
        if (mayBeCutSelector(scalar, ancestors)) {
          warnings.push(
            `${placeAt(offset ?? 0)}: #${scalar.comment} is a comment. If it is part of the selector, add quotes.`,
          );
        }
        scalar.value = finishScalar(scalar);
      },
      Alias(_, alias) {
        offset = alias.range?.[0];
        if (!alias.resolve(document)) throw new Error(`There is no anchor &${alias.source}. ${QUOTE_HINT}`);
      },
    });
    offset = undefined;
    return { values: document.toJS(), warnings, place: (keys) => placeAt(offsetOf(document, keys)) };
  } catch (cause) {
    const where = offset === undefined ? path : placeAt(offset);
    throw new CrawlError('INVALID_OPTIONS', `${where}: ${messageOf(cause)}`, { cause });
  }
}
