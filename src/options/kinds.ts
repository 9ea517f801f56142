/** Where a value was written. A flag is always text, and each source has its own rule for a bare number. */
export type Source = 'flag' | 'code' | 'file';

/** How the values of an option are checked and normalised. `parse` throws an `Error` that says what it expected. */
export interface Kind<Input, Value> {
  parse(input: Input, source: Source): Value;
  /** The flag may be repeated, and `parse` then gets a list. */
  repeats?: boolean;
}

/** `'500ms'`, `'30s'`, `'2h'`, or milliseconds. */
export type Duration = string | number;
/** `'512kb'`, `'32mb'` (powers of 1024), or bytes. */
export type Size = string | number;

export function expected(what: string, got: unknown): Error {
  return new Error(`expected ${what}, but got ${typeof got === 'object' ? JSON.stringify(got) : `'${String(got)}'`}`);
}

export const boolean: Kind<boolean, boolean> = {
  parse(input) {
    if (typeof input !== 'boolean') throw expected('true or false', input);
    return input;
  },
};

export const text: Kind<string, string> = {
  parse(input) {
    if (typeof input === 'number') return String(input);
    if (typeof input !== 'string' || input === '') throw expected('some text', input);
    return input;
  },
};

export function integer(least: number, most: number = Number.MAX_SAFE_INTEGER): Kind<number, number> {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  return {
    parse(input) {
      const value = /^\d+$/.test(String(input)) ? Number(input) : Number.NaN;
      if (!(value >= least && value <= most)) throw expected(`a whole number ${range}`, input);
      return value;
    },
  };
}

export function choice<const Name extends string>(...names: Name[]): Kind<Name, Name> {
  return {
    parse(input) {
      // YAML reads `1.0` as the number 1.
      const name = names.find((each) => each === String(input).toLowerCase() || Number(each) === (input as unknown));
      if (name === undefined) throw expected(`one of ${names.join(', ')}`, input);
      return name;
    },
  };
}

/** One value or a list of them. With `separator`, one text may also hold several. */
export function list<Input, Value>(kind: Kind<Input, Value>, separator?: string): Kind<Input | Input[], Value[]> {
  const split = (item: Input): Input[] =>
    separator && typeof item === 'string' ? (item.split(separator).map((part) => part.trim()) as Input[]) : [item];
  return {
    repeats: true,
    parse: (input, source) =>
      (Array.isArray(input) ? input : [input]).flatMap(split).map((item) => kind.parse(item, source)),
  };
}

function quantity(input: unknown): { amount: number; unit: string } {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)$/.exec(String(input).trim().toLowerCase()) ?? [];
  return { amount: Number(amount), unit };
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };
/** A timer that is set for longer than this fires at once. */
const MAX_DURATION_MS = 24 * 86_400_000;

/** To milliseconds. */
export const duration: Kind<Duration, number> = {
  parse(input, source) {
    const { amount, unit } = quantity(input);
    if (unit === '' && source === 'file' && amount > 0) {
      throw expected(`a duration with its unit, such as ${amount}s or ${amount}ms`, input);
    }
    const ms = amount * (unit === '' ? (source === 'flag' ? 1000 : 1) : (UNIT_MS[unit] ?? Number.NaN));
    if (Number.isNaN(ms)) throw expected('a duration such as 500ms, 30s or 2h', input);
    if (ms > MAX_DURATION_MS) throw expected('a duration of at most 24d', input);
    return ms;
  },
};

/** To bytes. */
export const size: Kind<Size, number> = {
  parse(input) {
    const { amount, unit } = quantity(input);
    const prefix = /^(?:([kmgt])(?:i?b)?|b?)$/.exec(unit);
    if (!prefix || Number.isNaN(amount)) throw expected('a size such as 512kb or 32mb, or a number of bytes', input);
    return Math.floor(amount * 1024 ** ' kmgt'.indexOf(prefix[1] ?? ' '));
  },
};

export function positive<Input>(kind: Kind<Input, number>): Kind<Input, number> {
  return {
    parse(input, source) {
      const value = kind.parse(input, source);
      if (value === 0) throw expected('more than 0', input);
      return value;
    },
  };
}

/** `name=value` texts or an object, to pairs. `example` shows the form in a message, which never repeats a value. */
export function pairs<Input>(
  separator: string,
  example: string,
): Kind<Record<string, Input> | string | string[], [string, Input | string][]> {
  const split = (item: unknown): [string, string] => {
    const at = typeof item === 'string' ? item.indexOf(separator) : -1;
    if (typeof item !== 'string' || at < 1) throw new Error(`expected the form '${example}'`);
    return [item.slice(0, at).trim(), item.slice(at + 1)];
  };
  return {
    repeats: true,
    parse: (input) =>
      typeof input === 'object' && !Array.isArray(input) ? Object.entries(input) : [input].flat().map(split),
  };
}
