import { CrawlError, messageOf } from '../errors.ts';
import type { Kind, Source } from '../options/kinds.ts';
import { suggest } from '../options/nearest.ts';

export type KeyPath = readonly (string | number)[];

/** Where a recipe was written. */
export interface Origin {
  source: Source;
  /** Where a key stands in a file, as `shop.yaml:3`. */
  place?(path: KeyPath): string;
}

/** What a recipe's file holds. */
export interface RecipeFile extends Pick<Origin, 'place'> {
  values: unknown;
  /** About what is valid, but may not be meant. */
  warnings?: string[];
}

/** A recipe before it is checked. */
export interface GivenRecipe extends Origin, RecipeFile {
  values: Record<string, unknown>;
  /** Its file's name without the extension. */
  name?: string;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A key of a recipe, which a message about its value can point to. */
export class Spot {
  readonly origin: Origin;
  readonly path: KeyPath;

  constructor(origin: Origin, path: KeyPath = []) {
    this.origin = origin;
    this.path = path;
  }

  at(key: string | number): Spot {
    return new Spot(this.origin, [...this.path, key]);
  }

  mistake(message: string, cause?: unknown): CrawlError {
    const key = this.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
    const parts = [this.origin.place?.(this.path), key.slice(1), message];
    return new CrawlError('INVALID_OPTIONS', parts.filter(Boolean).join(': '), { cause });
  }

  unknown(key: string, known: readonly string[]): CrawlError {
    return this.at(key).mistake(`Unknown key '${key}'.${suggest(key, known)}`);
  }

  /** Runs `check`, and reports what it throws as a mistake here. */
  check<Value>(check: () => Value): Value {
    try {
      return check();
    } catch (cause) {
      throw this.mistake(messageOf(cause), cause);
    }
  }

  /** The value of an optional key, checked. */
  read<Value>(values: Record<string, unknown>, key: string, kind: Kind<never, Value>): Value | undefined {
    const value = values[key] ?? undefined;
    return value === undefined ? value : this.at(key).check(() => kind.parse(value as never, this.origin.source));
  }

  /** `value` as an object with no keys but the `known`. */
  object(value: unknown, known: readonly string[]): Record<string, unknown> {
    if (!isObject(value)) throw this.mistake(`expected keys such as ${known.slice(0, 4).join(', ')}`);
    const stray = Object.keys(value).find((key) => !known.includes(key));
    if (stray !== undefined) throw this.unknown(stray, known);
    return value;
  }

  /** One value or a list of them, each with its own spot. */
  items(value: unknown): [unknown, Spot][] {
    if (Array.isArray(value)) return value.map((item, index) => [item, this.at(index)]);
    return value === undefined || value === null ? [] : [[value, this]];
  }
}
