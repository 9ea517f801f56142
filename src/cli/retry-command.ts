import type { SettingsOf } from '../options/option.ts';
import type { retryOptions } from '../options/state-command-options.ts';
import { readStatus, type Status } from '../report/status.ts';
import { plural } from '../report/words.ts';
import { breakdown } from './summary-text.ts';
import { tell, withState } from './with-state.ts';

function outcomeText(queued: number, { failed, failuresByCode, workers }: Status): string {
  if (queued === 0 && failed === 0) return 'No request has failed, so there is nothing to retry.';
  if (queued === 0) return `No failure has that code. The crawl has ${breakdown(failuresByCode)}.`;
  const next = workers.length > 0 ? 'The running crawl will go on' : 'Run the same antcrawl crawl command to go on';
  return `Queued ${plural(queued, 'failed request')} again. ${next}; what is done is not fetched again.`;
}

/** Runs `antcrawl retry`, and returns its exit code. */
export function runRetry(settings: SettingsOf<typeof retryOptions>): Promise<number> {
  return withState(settings, async (store) => {
    tell(outcomeText(await store.retry(settings.codes), await readStatus(store)));
    return 0;
  });
}
