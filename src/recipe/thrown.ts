import { inspect } from 'node:util';
import { CrawlError } from '../errors.ts';

/** The folder of our own modules, whose frames would bury the user's. */
const OWN_FOLDER = new URL('..', import.meta.url);

/** What was thrown, with the frames of the user's code. */
export function describeThrown(thrown: unknown): string {
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown);
  const frames = (thrown.stack ?? '')
    .split('\n')
    .filter(
      (line) =>
        /^\s+at /.test(line) && !line.includes(OWN_FOLDER.pathname) && !/[( ]node:|node_modules.jiti/.test(line),
    );
  const name = thrown.name === 'Error' || thrown instanceof CrawlError ? '' : `${thrown.name}: `;
  return [name + thrown.message, ...frames].join('\n');
}
