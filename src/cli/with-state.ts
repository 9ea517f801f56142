import { openExisting, type StateOptions } from '../report/state.ts';
import type { Store } from '../store/store.ts';
import { LiveLine } from './live-line.ts';

/** Prints a line on stderr. */
export function tell(message: string): void {
  new LiveLine().print(message);
}

/** Runs a command on the crawl that its flags name, and says so if it has to wait for Redis. */
export async function withState<Result>(
  options: StateOptions,
  action: (store: Store) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const onWait = (reason: string | undefined): void => tell(reason ? `Waiting for Redis: ${reason}` : 'Redis is back.');
  const store = await openExisting(options, { onWait, signal });
  try {
    return await action(store);
  } finally {
    await store.close();
  }
}
