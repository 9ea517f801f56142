import { boolean, text } from './kinds.ts';
import { group, type SettingsOf } from './option.ts';
import { requestOptions } from './request-options.ts';

/** The flags of the `fetch` command. */
export const fetchOptions = {
  ...group('Output', {
    output: {
      kind: text,
      flag: '-o, --output <file>',
      help: "save the body's bytes, whole or not at all; - is stdout",
    },
    info: {
      kind: boolean,
      flag: '--info',
      help: 'print the status, headers, redirects and timings as JSON, in place of the body',
      default: false,
    },
    quiet: { kind: boolean, flag: '-q, --quiet', help: 'print only errors', default: false },
    verbose: { kind: boolean, flag: '-v, --verbose', help: 'log each attempt', default: false },
  }),
  ...requestOptions,
};

export type FetchSettings = SettingsOf<typeof fetchOptions>;
