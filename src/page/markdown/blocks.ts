/** Deeper lists and quotes are not indented further, since every line repeats the prefixes of all of them. */
const MAX_NESTING = 16;

interface Container {
  /** What starts its first line, until that is written. */
  marker: string | undefined;
  indent: string;
}

/** Markdown's blocks in order, each inside the list items and quotes that are open. */
export class Blocks {
  #markdown = '';
  readonly #open: Container[] = [];
  /** Whether the next block follows with no empty line. */
  #isTight = false;

  add(block: string): void {
    if (!block) return;
    let [first, rest, gap] = ['', '', ''];
    for (const container of this.#open) {
      first += container.marker ?? container.indent;
      rest += container.indent;
      if (container.marker === undefined) gap = rest.trimEnd();
      container.marker = undefined;
    }
    if (this.#markdown) this.#markdown += this.#isTight ? '\n' : `\n${gap}\n`;
    this.#markdown += first + (rest ? block.replaceAll('\n', `\n${rest}`) : block);
    this.#isTight = false;
  }

  /** Runs `write` inside a list item or a quote. Nothing is written for one that stays empty. */
  within(marker: string, indent: string, isTight: boolean, write: () => void): boolean {
    const container: Container = { marker, indent };
    const nests = this.#open.length < MAX_NESTING;
    if (nests) this.#open.push(container);
    this.#isTight ||= isTight && nests;
    write();
    if (nests) this.#open.pop();
    this.#isTight = false;
    return container.marker === undefined;
  }

  /** Whether the innermost open container is a list item that has some text. */
  get isInItem(): boolean {
    const container = this.#open.at(-1);
    return container?.indent.trim() === '' && container.marker === undefined;
  }

  toString(): string {
    return this.#markdown;
  }
}
