import { fstatSync } from 'node:fs';
import type { LiveLine } from './live-line.ts';

/** The program at the other end of a pipe may print to the same terminal, and is given this long to do so. */
const PIPE_ECHO_MS = 250;

/** Keeps a live line on stderr out of the way of what stdout brings to the same terminal. */
export class SharedTerminal {
  readonly #line: LiveLine;
  readonly #write = process.stdout.write;
  #isMidLine = false;
  #busyUntilMs = 0;

  constructor(line: LiveLine) {
    this.#line = line;
    const { stdout } = process;
    // After a plain stat of a pipe, Node stops resolving symbolic links in `require`, which breaks a pnpm install.
    const target = fstatSync(stdout.fd, { bigint: true });
    const isPipe = target.isFIFO() || target.isSocket();
    if (!line.live || !(stdout.isTTY || isPipe)) return;
    // A stream has no event for a write, and a route's console.log takes this way as the records do.
    stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      line.clear();
      if (isPipe) this.#busyUntilMs = performance.now() + PIPE_ECHO_MS;
      else if (chunk.length > 0) this.#isMidLine = !['\n', 0x0a].includes(chunk.at(-1) ?? '');
      return Reflect.apply(this.#write, stdout, [chunk, ...rest]);
    };
  }

  /** Whether a live line can be drawn now. */
  get isFree(): boolean {
    return this.#line.live && !this.#isMidLine && performance.now() >= this.#busyUntilMs;
  }

  /** Prints a line that stays, on a row of its own. */
  print(text: string): void {
    this.#line.print(this.#isMidLine ? `\n${text}` : text);
    this.#isMidLine = false;
  }

  release(): void {
    process.stdout.write = this.#write;
  }
}
