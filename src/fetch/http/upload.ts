import type { Writable } from 'node:stream';
import type { Exchange } from './exchange.ts';

/** Each slice that the server takes is a sign of life, so a long upload is not mistaken for silence. */
const SLICE_BYTES = 64 * 1024;

/** Sends a request's body: at once, or with `Expect` after "100 Continue" or the wait for it. */
export class Upload {
  readonly #body: Uint8Array;
  readonly #stream: Writable;
  readonly #exchange: Exchange;
  readonly #onWritten: (() => void) | undefined;
  #waiting: NodeJS.Timeout | undefined;
  #writtenBytes = 0;
  #isStopped = false;

  constructor(body: Uint8Array, expects: boolean, stream: Writable, exchange: Exchange, onWritten?: () => void) {
    this.#body = body;
    this.#stream = stream;
    this.#exchange = exchange;
    this.#onWritten = onWritten;
    if (expects) this.#waiting = setTimeout(() => this.proceed(), exchange.hop.settings.continueTimeout);
    else this.#write();
  }

  get isComplete(): boolean {
    return this.#writtenBytes === this.#body.length;
  }

  proceed(): void {
    if (this.#endWait()) this.#write();
  }

  /** The final head has come. A refusal ends the upload, and so does any answer to a body that is still withheld. */
  answered(status: number): void {
    if (this.#endWait() || status >= 300) this.stop();
  }

  stop(): void {
    this.#endWait();
    this.#isStopped = true;
  }

  #endWait(): boolean {
    const wasWaiting = this.#waiting !== undefined;
    clearTimeout(this.#waiting);
    this.#waiting = undefined;
    return wasWaiting;
  }

  #write(): void {
    const slice = this.#body.subarray(this.#writtenBytes, this.#writtenBytes + SLICE_BYTES);
    this.#writtenBytes += slice.length;
    this.#stream.write(slice, (error) => {
      this.#exchange.heard();
      // A turn of the event loop lets an early refusal be read before the next write runs into a closed socket.
      if (!error && !this.isComplete) setImmediate(() => this.#isStopped || this.#write());
    });
    if (this.isComplete) this.#onWritten?.();
  }
}
