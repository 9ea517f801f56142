import { CrawlError, messageOf } from '../errors.ts';
import { isClosedPipe, openDestination } from '../output/destination.ts';
import { printable } from '../output/printable.ts';

/**
 * Prints to stdout until the texts end or the reader of the pipe leaves. They are made printable for a pipe too, since
 * it often ends at a terminal. That does not change what a line of JSON says.
 */
export async function printLines(texts: Iterable<string> | AsyncIterable<string>): Promise<void> {
  const stdout = await openDestination('-');
  for await (const text of texts) {
    try {
      await stdout.write(`${printable(text)}\n`);
    } catch (cause) {
      if (isClosedPipe(cause)) return;
      throw new CrawlError('STATE', `Cannot write to stdout: ${messageOf(cause)}.`, { cause });
    }
  }
}
