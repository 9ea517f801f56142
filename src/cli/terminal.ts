/** Crawled text with every character that a terminal would act on written as an escape. Line feeds and tabs stay. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${['B', 'KB', 'MB', 'GB', 'TB'][power]}`;
}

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
