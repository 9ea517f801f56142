import { createReadStream } from 'node:fs';
import { lazy } from '../../load.ts';

const encoding = lazy<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');

export const MAX_ROW_CHARACTERS = 1_000_000;
/** Enough to tell a list's layout from its first batch. */
const MIN_BATCH_LINES = 100;
const NOT_TEXT = 'it is a spreadsheet, or another file that is not text. Save it as "CSV UTF-8"';

async function* textOf(path: string): AsyncGenerator<string> {
  const { getBOMEncoding, TextDecoder } = encoding();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8');
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder?.decode() ?? '';
}

/** A file's lines in batches. It is UTF-8, or UTF-16 with a BOM, and a byte that is neither becomes U+FFFD. */
export async function* linesOf(path: string): AsyncGenerator<string[]> {
  let lines: string[] = [];
  let rest = '';
  for await (const text of textOf(path)) {
    if (text.includes('\0')) throw new Error(NOT_TEXT);
    // A carriage return at the very end may be half of a line break.
    lines = lines.concat((rest + text).split(/\r\n|\r(?!$)|\n/));
    rest = lines.pop() ?? '';
    if (rest.length > MAX_ROW_CHARACTERS) throw new Error('it has a line of more than a million characters');
    if (lines.length >= MIN_BATCH_LINES) yield lines.splice(0);
  }
  yield [...lines, rest];
}
