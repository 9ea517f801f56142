import { Fault } from '../fault.ts';
import { MAX_HEAD_BYTES } from './response-head.ts';

const LF = 10;

/** Takes the chunked transfer coding off one body. */
export class ChunkedReader {
  #expects: 'size' | 'break' | 'trailer' = 'size';
  #leftBytes = 0;
  #line = '';
  #trailerBytes = 0;

  /** The last chunk has come, so nothing of the body is missing. */
  get isWhole(): boolean {
    return this.#expects === 'trailer';
  }

  /** Passes on the body's bytes. Returns where the message ended in `input`, or -1. Throws a `Fault`. */
  read(input: Buffer, from: number, receiver: { data(chunk: Buffer): void }): number {
    let at = from;
    while (at < input.length) {
      if (this.#leftBytes > 0) {
        const end = Math.min(input.length, at + this.#leftBytes);
        this.#leftBytes -= end - at;
        receiver.data(input.subarray(at, end));
        at = end;
        continue;
      }
      const lineEnd = input.indexOf(LF, at);
      this.#line += input.toString('latin1', at, lineEnd < 0 ? input.length : lineEnd);
      if (this.#line.length + this.#trailerBytes > MAX_HEAD_BYTES) throw broken();
      if (lineEnd < 0) break;
      at = lineEnd + 1;
      if (this.#endLine()) return at;
    }
    return -1;
  }

  /** Whether the line was the message's last. */
  #endLine(): boolean {
    const line = this.#line.trim();
    this.#line = '';
    if (this.#expects === 'trailer') {
      this.#trailerBytes += line.length;
      return line === '';
    }
    if (this.#expects === 'break') {
      if (line !== '') throw broken();
      this.#expects = 'size';
      return false;
    }
    if (!/^0*[\da-f]{1,12}[ \t]*(;|$)/i.test(line)) throw broken();
    this.#leftBytes = Number.parseInt(line, 16);
    this.#expects = this.#leftBytes === 0 ? 'trailer' : 'break';
    return false;
  }
}

function broken(): Fault {
  return new Fault('PROTOCOL', 'the chunked encoding of the body is broken');
}
