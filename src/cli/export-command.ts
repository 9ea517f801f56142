import { CrawlError } from '../errors.ts';
import type { SettingsOf } from '../options/option.ts';
import type { exportOptions } from '../options/state-command-options.ts';
import { openOutput } from '../output/output.ts';
import { readStatus } from '../report/status.ts';
import { viewRecords } from '../report/stored-records.ts';
import type { Store } from '../store/store.ts';
import { INTERRUPTED, onInterrupt } from './interrupt.ts';
import { tell, withState } from './with-state.ts';

type Settings = SettingsOf<typeof exportOptions>;

/** Says why the records of an unfinished crawl may be fewer, or later, than expected. */
async function explainUnfinished(store: Store, { follow, format }: Settings, path: string): Promise<void> {
  const { finished, unattended } = await readStatus(store);
  if (finished) return;
  if (!follow) return tell('The crawl is not finished, so these are its records so far. --follow waits for the rest.');
  if (unattended) tell('No worker is on the crawl. Waiting for one to finish it.');
  if (path !== '-') tell(`A file grows under its name with .part added, until the crawl is finished.`);
  else if (format === 'csv') {
    tell("A CSV's header needs every column, so the rows come when the crawl is finished. JSON Lines come at once.");
  }
}

async function exportRecords(store: Store, settings: Settings, signal: AbortSignal): Promise<void> {
  const path = settings.output || '-';
  const view = await viewRecords(store, { ...settings, signal });
  const output = await openOutput(path, settings.format);
  let isWhole = false;
  try {
    await explainUnfinished(store, settings, path);
    isWhole = (await output.write(view)) && !signal.aborted;
  } finally {
    await output.close(isWhole);
  }
}

/** Runs `antcrawl export`, and returns its exit code. */
export async function runExport(settings: Settings): Promise<number> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const unwatch = onInterrupt(() => stopping.abort());
  try {
    await withState(settings, (store) => exportRecords(store, settings, signal), signal);
  } catch (error) {
    // After Ctrl-C a call fails where it would wait for Redis, such as the second reading for a CSV.
    if (!(signal.aborted && error instanceof CrawlError)) throw error;
    tell(error.message);
  } finally {
    unwatch();
  }
  return signal.aborted ? INTERRUPTED : 0;
}
