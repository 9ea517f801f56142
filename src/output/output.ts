import { extname } from 'node:path';
import { CrawlError, messageOf } from '../errors.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import { type Destination, isClosedPipe, openDestination } from './destination.ts';
import type { RecordView } from './record-view.ts';

type Format = NonNullable<CrawlSettings['format']>;

/** Names that promise a format which JSON Lines is not. */
const FOREIGN_EXTENSION = /^(xlsx?|ods|tsv|xml|html?|ya?ml|parquet|db|sqlite3?|gz|zip|zst|warc)$/;

function formatOf(output: string): Format {
  const extension = extname(output).slice(1).toLowerCase();
  if (FOREIGN_EXTENSION.test(extension)) {
    const message = `Cannot write .${extension}. End the output's name in .jsonl, .json or .csv, or give --format.`;
    throw new CrawlError('INVALID_OPTIONS', message);
  }
  return extension === 'json' || extension === 'csv' ? extension : 'jsonl';
}

const WRITERS: Record<Format, (view: RecordView, destination: Destination) => Promise<void>> = {
  async jsonl(view, destination) {
    for await (const records of view.read()) await destination.write(`${records.join('\n')}\n`);
  },
  async json(view, destination) {
    let before = '[\n';
    for await (const records of view.read()) {
      await destination.write(before + records.join(',\n'));
      before = ',\n';
    }
    await destination.write(before === '[\n' ? '[]\n' : '\n]\n');
  },
  csv: async (view, destination) => (await import('./csv.ts')).writeCsv(view, destination),
};

/** An output that is open. */
export interface Output {
  /** Writes the view to its end. Resolves to `false` if the reader of a pipe has left. */
  write(view: RecordView): Promise<boolean>;
  /** Only a `whole` output takes the place of an earlier one. */
  close(whole: boolean): Promise<void>;
}

export async function openOutput(output: string, format: Format = formatOf(output)): Promise<Output> {
  const destination = await openDestination(output);
  const explain = (cause: unknown): never => {
    if (cause instanceof CrawlError) throw cause;
    const mend = 'The records are safe in the state. Mend that, and run the same command again.';
    throw new CrawlError('STATE', `Cannot write the output ${output}: ${messageOf(cause)}. ${mend}`, { cause });
  };
  return {
    write: (view) =>
      WRITERS[format](view, destination).then(
        () => true,
        (error) => (isClosedPipe(error) ? false : explain(error)),
      ),
    close: (whole) => destination.close(whole).catch(explain),
  };
}
