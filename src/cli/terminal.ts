import { printable } from '../output/printable.ts';

export { printable };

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

export function formatCount(count: number): string {
  const text = count < 10 && !Number.isInteger(count) ? count.toFixed(1) : String(Math.round(count));
  return text.replace(/\B(?=(\d{3})+$)/g, ',');
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)}s`;
  const [seconds, minutes] = [Math.floor(ms / 1000), Math.floor(ms / 60_000)];
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
