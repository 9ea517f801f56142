import type { Counts } from '../counts.ts';
import { coreKeys } from './keys.ts';
import type { Link } from './link.ts';
import { runScript } from './scripts.ts';

/** Counts as a script returns them. */
export type CountTexts = Record<string, string>;

export function parseCounts(texts: CountTexts): Counts {
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, Number(text)]));
}

/** Runs scripts on the keys that decide a crawl. Each fails if the state is older than one that this has seen. */
export class Core {
  readonly id: string;
  readonly #link: Link;
  readonly #keys: string[];
  #version = 0;

  constructor(link: Link, name: string, id: string) {
    this.id = id;
    this.#link = link;
    this.#keys = coreKeys(name);
  }

  async run<Result = undefined>(script: string, args: object = {}, moreKeys: string[] = []): Promise<Result> {
    const { version, result } = await this.#link.run((client) =>
      runScript<{ version: number; result: Result }>(client, script, [...this.#keys, ...moreKeys], {
        ...args,
        crawl: this.id,
        version: this.#version,
      }),
    );
    this.#version = Math.max(this.#version, version);
    return result;
  }
}
