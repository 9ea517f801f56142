/** What a `Set` spends on an entry besides its text, in characters. */
const ENTRY_CHARS = 64;

/** Texts that were met lately, in groups. It has a fixed size: when that is reached, it forgets everything. */
export class Recent {
  readonly #mostChars: number;
  readonly #groups = new Map<string, Set<string>>();
  #chars = 0;

  constructor(mostChars: number) {
    this.#mostChars = mostChars;
  }

  group(name: string): ReadonlySet<string> | undefined {
    return this.#groups.get(name);
  }

  /** Says whether `text` is new. */
  add(text: string, name = ''): boolean {
    if (this.#chars > this.#mostChars) this.clear();
    let group = this.#groups.get(name);
    if (!group) {
      group = new Set();
      this.#groups.set(name, group);
      this.#chars += name.length + 3 * ENTRY_CHARS;
    }
    const { size } = group;
    if (group.add(text).size === size) return false;
    this.#chars += text.length + ENTRY_CHARS;
    return true;
  }

  clear(): void {
    this.#groups.clear();
    this.#chars = 0;
  }
}
