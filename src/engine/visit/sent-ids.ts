const WORDS = 4;
const WAYS = 8;
const FIRST_BUCKETS = 1 << 11;
/** Two million ids, in 32 MB. */
const MOST_BUCKETS = 1 << 18;

/**
 * Ids that the store has been sent, as far as they fit: a full bucket forgets one. It holds all 128 bits of each, so it
 * never takes a new id for an old one. As strings they would take four times the memory, and keep the collector busy.
 */
export class SentIds {
  readonly #id = new Int32Array(WORDS);
  readonly #idBytes = Buffer.from(this.#id.buffer);
  #table = new Int32Array(FIRST_BUCKETS * WAYS * WORDS);
  #added = 0;

  has(id: string): boolean {
    return this.#find(id) < 0;
  }

  /** Says whether `id` is new. */
  add(id: string): boolean {
    const at = this.#find(id);
    if (at < 0) return false;
    this.#table.set(this.#id, at);
    const entries = this.#table.length / WORDS;
    // It starts small for the sake of small crawls. What it forgets by growing is only sent once more.
    if (++this.#added > entries / 2 && entries < MOST_BUCKETS * WAYS) {
      this.#table = new Int32Array(Math.min(8 * entries, MOST_BUCKETS * WAYS) * WORDS);
    }
    return true;
  }

  /** Where `id` would go, or -1 if it is there. */
  #find(id: string): number {
    this.#idBytes.write(id, 'base64url');
    const [table, words] = [this.#table, this.#id];
    const start = ((words[0] as number) * WAYS * WORDS) & (table.length - 1);
    for (let at = start; at < start + WAYS * WORDS; at += WORDS) {
      if (table[at] === 0) return at;
      if (
        table[at] === words[0] &&
        table[at + 1] === words[1] &&
        table[at + 2] === words[2] &&
        table[at + 3] === words[3]
      ) {
        return -1;
      }
    }
    return start + (this.#added % WAYS) * WORDS;
  }
}
