/** A sleep that can be cut short from outside. */
export class Alarm {
  #atMs = Number.POSITIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;
  #wake: (() => void) | undefined;

  /** Makes the present or the next sleep end within `ms`. */
  ringWithin(ms: number): void {
    const atMs = performance.now() + ms;
    if (atMs >= this.#atMs) return;
    this.#atMs = atMs;
    this.#arm();
  }

  /** Forgets what was asked for so far. */
  reset(): void {
    this.#atMs = Number.POSITIVE_INFINITY;
  }

  /** Always yields to the event loop, so that a store that answers at once cannot starve the sockets. */
  sleep(mostMs: number): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      this.#atMs = Math.min(this.#atMs, performance.now() + mostMs);
      this.#arm();
    });
  }

  #arm(): void {
    const wake = this.#wake;
    if (!wake) return;
    clearTimeout(this.#timer);
    const ms = this.#atMs - performance.now();
    if (ms > 0) {
      this.#timer = setTimeout(() => {
        this.#wake = undefined;
        wake();
      }, Math.ceil(ms));
    } else {
      this.#wake = undefined;
      setImmediate(wake);
    }
  }
}
