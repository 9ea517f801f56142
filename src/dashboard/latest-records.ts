import { parseJson, stringifyJson } from '../page/json.ts';
import type { Store } from '../store/store.ts';

/** The first fields of a record, as text. */
export type Preview = [name: string, value: string][];

const MOST_RECORDS = 8;
const MOST_FIELDS = 8;
const MOST_CHARS = 500;

export function shorten(text: string): string {
  return text.length > MOST_CHARS ? `${text.slice(0, MOST_CHARS)}…` : text;
}

function preview(line: string): Preview {
  return Object.entries(parseJson(line) as object)
    .slice(0, MOST_FIELDS)
    .map(([name, value]) => [shorten(name), shorten(typeof value === 'string' ? value : stringifyJson(value))]);
}

/** The last few records. Each is read once. */
export class LatestRecords {
  readonly #store: Store;
  #previews: Preview[] = [];
  #readUpTo = 0;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Newest first, for a crawl that has `total` records. */
  async read(total: number): Promise<Preview[]> {
    this.#readUpTo = Math.max(this.#readUpTo, total - MOST_RECORDS);
    while (this.#readUpTo < total) {
      const lines = (await this.#store.records(this.#readUpTo)).slice(0, total - this.#readUpTo);
      if (lines.length === 0) break;
      this.#readUpTo += lines.length;
      this.#previews = [...lines.map(preview).reverse(), ...this.#previews].slice(0, MOST_RECORDS);
    }
    return this.#previews;
  }
}
