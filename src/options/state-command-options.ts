import { ERROR_CODES, type ErrorCode } from '../errors.ts';
import { crawlOptions, outputOptions, stateOptions } from './crawl-options.ts';
import { boolean, expected, type Kind, list, text } from './kinds.ts';
import { group } from './option.ts';

const errorCode: Kind<ErrorCode, ErrorCode> = {
  parse(input) {
    const code = ERROR_CODES.find((each) => each === String(input).toUpperCase());
    if (code === undefined) throw expected(`one of ${ERROR_CODES.join(', ')}`, input);
    return code;
  },
};

/** The flags of the `status` command. */
export const statusOptions = {
  ...group('Watching', {
    json: { kind: boolean, flag: '--json', help: 'print one line of JSON', default: false },
    dashboard: crawlOptions.dashboard,
  }),
  ...stateOptions,
};

/** The flags of the `failures` command. */
export const failuresOptions = {
  ...group('Requests', {
    skipped: { kind: boolean, flag: '--skipped', help: 'list the skipped requests and why', default: false },
  }),
  ...stateOptions,
};

/** The flags of the `retry` command. */
export const retryOptions = {
  ...group('Requests', {
    codes: {
      kind: list(errorCode, ','),
      flag: '--code <code>',
      help: 'only the failures with this code, such as TIMEOUT; repeat it, or separate codes with commas',
    },
  }),
  ...stateOptions,
};

/** Which records are read, by `export` and in the library. */
export const recordsOptions = group('Records', {
  follow: { kind: boolean, flag: '--follow', help: 'wait for more until the crawl is finished', default: false },
  cursor: { kind: boolean, flag: '--cursor', help: 'add _cursor to each record, for --after', default: false },
  after: { kind: text, flag: '--after <cursor>', help: 'begin after the record with this _cursor' },
});

/** The flags of the `export` command. */
export const exportOptions = { ...recordsOptions, ...outputOptions, ...stateOptions };
