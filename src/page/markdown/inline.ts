import { collapseSpace } from '../text.ts';

/** How a piece of text is marked up. */
export interface Style {
  /** The link's destination, ready to be written. */
  readonly link: string;
  readonly strong: boolean;
  readonly emphasis: boolean;
  readonly strike: boolean;
  readonly code: boolean;
}

export const PLAIN: Style = { link: '', strong: false, emphasis: false, strike: false, code: false };

interface Run {
  text: string;
  style: Style;
  /** Whether the text is Markdown already. */
  isMarkup: boolean;
}

const SPECIAL = /[\\*`[\]~]|<(?!\s)|&(?=#?\w+;)|_/g;
const WORD = /[\p{L}\p{N}]/u;
const isWord = (char = ''): boolean => WORD.test(char);

/** Makes text stay text. An underscore inside a word means nothing to Markdown. */
export function escapeText(text: string): string {
  return text.replace(SPECIAL, (char, at: number) =>
    char === '_' && isWord(text[at - 1]) && isWord(text[at + 1]) ? char : `\\${char}`,
  );
}

/** A run of backticks longer than any in the code. */
export function fenceFor(code: string, least: number): string {
  let longest = least - 1;
  if (code.includes('`')) for (const [run] of code.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return '`'.repeat(longest + 1);
}

function codeSpan(code: string): string {
  const fence = fenceFor(code, 1);
  return fence.length > 1 ? `${fence} ${code} ${fence}` : `\`${code}\``;
}

/** One delimiter for all of a style's emphasis. Nested ones are read in ways that depend on their neighbours. */
function delimiterOf({ strong, emphasis, strike, code }: Style): string {
  if (code) return '`';
  return strike ? '~~' : (strong ? '**' : '') + (emphasis ? '*' : '');
}

/** Markdown takes a delimiter between a word and punctuation for text, and two that touch for one. */
const canDelimit = (inner = '', outside = ''): boolean =>
  outside === '' || (!/[*~]/.test(outside) && (isWord(inner) || /[\s\p{P}]/u.test(outside)));

/** Neighbours with the same key, which get one pair of delimiters. */
function groupsOf(runs: Run[], keyOf: (style: Style) => string): { key: string; runs: Run[] }[] {
  const groups: { key: string; runs: Run[] }[] = [];
  for (const run of runs) {
    const key = keyOf(run.style);
    const group = groups.at(-1);
    if (group?.key === key) group.runs.push(run);
    else groups.push({ key, runs: [run] });
  }
  return groups;
}

/** Applies `wrap` to the text between its leading and trailing white space. */
function inside(text: string, wrap: (inner: string) => string): string {
  const inner = text.trim();
  if (inner.length === text.length) return inner && wrap(inner);
  const start = text.length - text.trimStart().length;
  return inner ? text.slice(0, start) + wrap(inner) + text.slice(start + inner.length) : text;
}

function joinRuns(runs: Run[], isCode: boolean): string {
  let done = '';
  let text = '';
  for (const run of runs) {
    if (run.isMarkup) [done, text] = [done + escapeText(text) + run.text, ''];
    else text += run.text;
  }
  return isCode ? inside(text, codeSpan) : done + escapeText(text);
}

function renderEmphasis(runs: Run[]): string {
  const groups = groupsOf(runs, delimiterOf);
  const parts = groups.map((group) => joinRuns(group.runs, group.key === '`'));
  for (const [i, { key }] of groups.entries()) {
    if (key === '' || key === '`') continue;
    const part = parts[i] as string;
    const opens = part[0] === ' ' || canDelimit(part[0], parts[i - 1]?.at(-1));
    const closes = part.at(-1) === ' ' || canDelimit(part.at(-1), parts[i + 1]?.[0]);
    if (opens && closes) parts[i] = inside(part, (inner) => key + inner + key);
  }
  return parts.join('');
}

function render(runs: Run[]): string {
  const groups = groupsOf(runs, ({ link }) => link);
  const parts = groups.map(({ key, runs: linked }, i) => {
    const text = renderEmphasis(linked);
    if (key) return inside(text, (inner) => `[${inner}](${key})`);
    // In front of a link, it would make an image.
    return text.endsWith('!') && i + 1 < groups.length ? `${text.slice(0, -1)}\\!` : text;
  });
  return parts.join('');
}

/** The text of one block, gathered piece by piece. */
export class Paragraph {
  #runs: Run[] = [];
  #endsInSpace = true;

  addText(data: string, style: Style): void {
    let text = collapseSpace(data);
    if (this.#endsInSpace && text[0] === ' ') text = text.slice(1);
    if (!text) return;
    this.#endsInSpace = text.endsWith(' ');
    const last = this.#runs.at(-1);
    if (last?.style === style && !last.isMarkup) last.text += text;
    else this.#runs.push({ text, style, isMarkup: false });
  }

  addMarkup(text: string, style: Style): void {
    this.#runs.push({ text, style: { ...style, code: false }, isMarkup: true });
    this.#endsInSpace = false;
  }

  addBreak(): void {
    if (this.#runs.length > 0) this.addMarkup('\n', PLAIN);
    this.#endsInSpace = true;
  }

  /** The Markdown so far, with a line feed for each break. The paragraph is empty afterwards. */
  take(): string {
    if (this.#runs.length === 0) return '';
    const markdown = render(this.#runs).trim();
    this.#runs = [];
    this.#endsInSpace = true;
    return markdown;
  }
}
