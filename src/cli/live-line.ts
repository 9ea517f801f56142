import { printable } from '../output/printable.ts';

const CLEAR_LINE = '\r\x1b[K';

/** The last line of stderr, rewritten in place. Off a terminal it shows nothing. */
export class LiveLine {
  readonly live: boolean = process.stderr.isTTY === true && process.env.TERM !== 'dumb';
  #shown = false;

  show(text: string): void {
    if (!this.live) return;
    // A line that wraps could not be rewritten.
    process.stderr.write(CLEAR_LINE + printable(text).slice(0, (process.stderr.columns || 80) - 1));
    this.#shown = true;
  }

  clear(): void {
    if (this.#shown) process.stderr.write(CLEAR_LINE);
    this.#shown = false;
  }

  /** Prints a line that stays. */
  print(text: string): void {
    this.clear();
    process.stderr.write(`${printable(text)}\n`);
  }
}
