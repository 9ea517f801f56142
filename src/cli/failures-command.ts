import type { SettingsOf } from '../options/option.ts';
import type { failuresOptions } from '../options/state-command-options.ts';
import { readLog } from '../report/logs.ts';
import { printLines } from './print-lines.ts';
import { withState } from './with-state.ts';

async function* jsonLines(batches: AsyncIterable<object[]>): AsyncGenerator<string> {
  for await (const batch of batches) yield batch.map((entry) => JSON.stringify(entry)).join('\n');
}

/** Runs `antcrawl failures`, and returns its exit code. */
export async function runFailures(settings: SettingsOf<typeof failuresOptions>): Promise<number> {
  await withState(settings, (store) => printLines(jsonLines(readLog(store, settings.skipped ? 'skipped' : 'failed'))));
  return 0;
}
