import { Worker as Thread } from 'node:worker_threads';
import type { WorkerOptions } from '../engine/worker.ts';
import { CrawlError } from '../errors.ts';
import { packageFile } from '../paths.ts';
import type { Running } from './start-worker.ts';
import type { FromThread, ThreadData } from './thread-messages.ts';

/** Starts a worker on a thread of its own. */
export function startThread(
  workerData: ThreadData,
  { onAttempt, onFailure }: Pick<WorkerOptions, 'onAttempt' | 'onFailure'>,
): Running {
  // Flags such as --input-type are for the main script alone.
  const thread = new Thread(packageFile('dist/thread.js'), { workerData, execArgv: [] });
  const done = new Promise<void>((resolve, reject) => {
    let fault: unknown = new CrawlError('ROUTE', 'A route ended its thread. Run the same command to go on.');
    thread.on('message', (message: FromThread) => {
      if (message.kind === 'attempt') onAttempt?.(message.attempt);
      else if (message.kind === 'failure') onFailure(message.failure);
      else fault = message.fault && new CrawlError(message.fault.code, message.fault.message);
    });
    thread.on('error', (error) => {
      fault = error;
    });
    thread.on('exit', () => (fault ? reject(fault) : resolve()));
  });
  return { done, stop: (graceMs) => thread.postMessage(graceMs) };
}
