import { expected, integer, type Kind, text } from './kinds.ts';

/** A glob, or `re:` and a regular expression. */
export const urlPattern: Kind<string | RegExp, string | RegExp> = {
  parse(input, source) {
    // A global or sticky expression would carry its position from one URL to the next.
    if (input instanceof RegExp) return new RegExp(input, input.flags.replace(/[gy]/g, ''));
    const given = text.parse(input, source);
    return given.startsWith('re:') ? new RegExp(given.slice(3)) : given;
  },
};

export type FailureLimit = { count: number } | { percent: number };

export const failureLimit: Kind<number | `${number}%`, FailureLimit> = {
  parse(input) {
    const [, amount, percent] = /^(\d+|\d*\.\d+(?=%))(%?)$/.exec(String(input)) ?? [];
    if (amount === undefined) throw expected('a number, or a share such as 5%', input);
    return percent ? { percent: Number(amount) } : { count: Number(amount) };
  },
};

/** A path, `-` for stdout, or `false` for no output. */
export const output: Kind<string | false, string | false> = {
  parse: (input, source) => (input === false ? false : text.parse(input, source)),
};

/** A port, or `true` for any that is free. */
export const port: Kind<number | true, number> = {
  parse: (input, source) => (input === true ? 0 : integer(0, 65535).parse(input, source)),
};

/** A folder, or a `redis://` or `rediss://` URL. */
export const statePlace: Kind<string, string> = {
  parse(input, source) {
    const place = text.parse(input, source);
    if (/^[a-z][\w+-]+:\/\//i.test(place) && !(/^rediss?:/i.test(place) && URL.parse(place))) {
      throw new Error('expected a folder, or a redis:// or rediss:// URL with any password percent-encoded');
    }
    if (/^[\w.-]+:\d+$/.test(place)) throw new Error(`expected a folder or a URL. For Redis, write redis://${place}`);
    return place;
  },
};
