/**
 * A map that forgets the entry that was set longest ago, once it is full. Unlike lru-cache it costs nothing to load and
 * takes no room in advance, which counts for a single fetch and for a cookie jar on every host.
 */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  readonly #capacity: number;

  constructor(capacity: number) {
    super();
    this.#capacity = capacity;
  }

  override set(key: Key, value: Value): this {
    if (!this.delete(key) && this.size >= this.#capacity) this.delete(this.keys().next().value as Key);
    return super.set(key, value);
  }
}
