import type { Element } from 'domhandler';
import { isElement } from './html/nodes.ts';

type Pseudo = (element: Element, formula?: string | null) => boolean;

const FORMULA = /^(?:([+-]?)(\d*)n)?([+-]?\d+)?$/;

/** Whether a position, counted from 1, is one of An+B. */
function fits(position: number, formula: string): boolean {
  const terms = FORMULA.exec(formula.replace(/\s/g, '').toLowerCase().replace('odd', '2n+1').replace('even', '2n'));
  if (!terms?.[0]) throw new SyntaxError(`(${formula}) is not of the form An+B`);
  const [, sign, digits, offset = 0] = terms;
  const step = sign === undefined ? 0 : Number(sign + (digits || '1'));
  const steps = (position - Number(offset)) / step;
  return step === 0 ? position === Number(offset) : Number.isInteger(steps) && steps >= 0;
}

/**
 * `:nth-child` and its kin, with a function that ends a search. css-select's own count an element's siblings anew for
 * each of them, which takes minutes on a table of 100,000 rows.
 */
export function nthPseudos(): { pseudos: Record<string, Pseudo>; forget(): void } {
  const known: Map<Element, number>[] = [];
  const pseudo = (fromEnd: boolean, ofType: boolean): Pseudo => {
    const positions = new Map<Element, number>();
    known.push(positions);
    return (element, formula) => {
      if (!positions.has(element)) {
        const siblings = element.parent?.children.filter(isElement) ?? [element];
        const counted = ofType ? siblings.filter(({ name }) => name === element.name) : siblings;
        for (const [i, sibling] of counted.entries()) positions.set(sibling, fromEnd ? counted.length - i : i + 1);
      }
      return fits(positions.get(element) as number, formula ?? '');
    };
  };
  return {
    pseudos: {
      'nth-child': pseudo(false, false),
      'nth-last-child': pseudo(true, false),
      'nth-of-type': pseudo(false, true),
      'nth-last-of-type': pseudo(true, true),
    },
    forget() {
      for (const positions of known) if (positions.size > 0) positions.clear();
    },
  };
}
