import { Console } from 'node:console';
import { printable } from '../output/printable.ts';
import { describeThrown } from '../recipe/thrown.ts';

/** In the CLI the process is ours, and stdout is for records, whatever a recipe logs. */
export function logToStderr(): void {
  globalThis.console = new Console(process.stderr);
}

/** A promise that a route has forgotten belongs to no request, and must not end the crawl for all of them. */
export function surviveStrayRejections(): void {
  process.on('unhandledRejection', (reason) => {
    process.stderr.write(
      printable(`antcrawl: a route did not await a promise that failed: ${describeThrown(reason)}\n`),
    );
  });
}
