/** What happened this long ago weighs about a third as much as what happens now. */
const MEMORY_MS = 3000;

/** Events a second, lately. */
export class RateMeter {
  #atMs = performance.now();
  #events = 0;
  #spanMs = 0;

  /** Counts the events since the last call, and returns the rate. */
  add(events: number): number {
    const elapsedMs = performance.now() - this.#atMs;
    const kept = Math.exp(-elapsedMs / MEMORY_MS);
    this.#atMs += elapsedMs;
    this.#events = this.#events * kept + events;
    this.#spanMs = this.#spanMs * kept + elapsedMs;
    return Math.round((100_000 * this.#events) / Math.max(1, this.#spanMs)) / 100;
  }
}
