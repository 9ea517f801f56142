import { CrawlError } from '../errors.ts';
import type { SettingsOf } from '../options/option.ts';
import type { statusOptions } from '../options/state-command-options.ts';
import { openExisting, type StateOptions } from '../report/state.ts';
import { readStatus } from '../report/status.ts';
import { INTERRUPTED, onInterrupt } from './interrupt.ts';
import { printLines } from './print-lines.ts';
import { statusText } from './status-text.ts';
import { tell, withState } from './with-state.ts';

async function serveUntilInterrupted(options: StateOptions, port: number): Promise<number> {
  const { serveDashboard } = await import('../dashboard/server.ts');
  let store = await openExisting(options);
  try {
    const dashboard = await serveDashboard(store, port, async () => {
      const lost = store;
      store = await openExisting(options);
      await lost.close();
      return store;
    });
    const interrupted = new Promise<void>((resolve) => onInterrupt(resolve));
    tell(`The dashboard is at ${dashboard.url} until you press Ctrl-C.`);
    await interrupted;
    await dashboard.close();
    return INTERRUPTED;
  } finally {
    await store.close();
  }
}

/** Runs `antcrawl status`, and returns its exit code. */
export async function runStatus(settings: SettingsOf<typeof statusOptions>): Promise<number> {
  const { dashboard, json } = settings;
  if (dashboard !== undefined) {
    if (json) throw new CrawlError('INVALID_OPTIONS', 'Give --json or --dashboard, not both.');
    return serveUntilInterrupted(settings, dashboard);
  }
  const status = await withState(settings, readStatus);
  await printLines([json ? JSON.stringify(status) : statusText(status, settings.state !== undefined)]);
  return 0;
}
