import { inspect } from 'node:util';
import { CrawlError } from '../errors.ts';
import { CODE_FOLDER } from '../paths.ts';

/** What was thrown, with the frames of the user's code, which ours would bury. */
export function describeThrown(thrown: unknown): string {
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown);
  const frames = (thrown.stack ?? '')
    .split('\n')
    .filter((line) => /^\s+at /.test(line) && !line.includes(CODE_FOLDER) && !/[( ]node:|node_modules.jiti/.test(line));
  const name = thrown.name === 'Error' || thrown instanceof CrawlError ? '' : `${thrown.name}: `;
  return [name + thrown.message, ...frames].join('\n');
}
