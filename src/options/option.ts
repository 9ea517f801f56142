import type { Kind } from './kinds.ts';

/** The one declaration behind a flag, a recipe key, a library option and its row in the docs. */
export interface Option<Input = never, Value = unknown, Fallback = unknown> {
  kind: Kind<Input, Value>;
  /** As `--help` shows it: `-A, --user-agent <text>`. */
  flag: string;
  /** The heading that it stands under. */
  group: string;
  help: string;
  /** As a user would write it in code. */
  default?: Fallback;
  /** It decides which records a crawl gives, so it is part of what tells one crawl from another. */
  shapesResult?: boolean;
}

export type Schema = Record<string, Option>;

/** What a user may pass for `schema`. */
export type InputOf<S> = { [Name in keyof S]?: S[Name] extends { kind: Kind<infer Input, unknown> } ? Input : never };

/** The checked values of `schema`: durations in milliseconds, sizes in bytes, files read, defaults filled in. */
export type SettingsOf<S> = {
  readonly [Name in keyof S]: S[Name] extends { kind: Kind<never, infer Value> }
    ? S[Name] extends { default: unknown }
      ? Value
      : Value | undefined
    : never;
};

/** Puts options under one heading. */
export function group<S extends Record<string, Omit<Option, 'group'>>>(
  heading: string,
  options: S,
): { [Name in keyof S]: S[Name] & { group: string } } {
  const entries = Object.entries(options).map(([name, option]) => [name, { ...option, group: heading }]);
  return Object.fromEntries(entries);
}
