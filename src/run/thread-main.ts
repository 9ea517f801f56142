// The entry of a thread: one more worker on the crawl's state. The only message that it gets is a stop's grace.
import { parentPort, workerData } from 'node:worker_threads';
import { CrawlError } from '../errors.ts';
import { makePlan } from '../recipe/make-plan.ts';
import { openStore } from '../store/open-store.ts';
import { logToStderr, surviveStrayRejections } from './route-guard.ts';
import { startWorker } from './start-worker.ts';
import type { FromThread, ThreadData } from './thread-messages.ts';

const { targets, options, settings, address, readUpTo, tellsAttempts }: ThreadData = workerData;
const tell = (message: FromThread): void => parentPort?.postMessage(message);

async function work(): Promise<void> {
  const isCli = options.source === 'flag';
  if (isCli) logToStderr();
  const plan = { ...(await makePlan(targets, options)), settings };
  if (isCli && plan.code) surviveStrayRejections();
  const stopping = new AbortController();
  const store = await openStore({ ...address, signal: stopping.signal });
  const worker = startWorker({
    plan,
    store,
    readUpTo: () => readUpTo[0] ?? 0,
    onAttempt: tellsAttempts ? (attempt) => tell({ kind: 'attempt', attempt }) : undefined,
    onFailure: (failure) => tell({ kind: 'failure', failure }),
  });
  parentPort?.on('message', (graceMs: number) => {
    stopping.abort();
    worker.stop(graceMs);
  });
  await worker.done.finally(() => store.close());
}

try {
  await work();
  tell({ kind: 'ended' });
} catch (error) {
  if (!(error instanceof CrawlError)) throw error;
  tell({ kind: 'ended', fault: { code: error.code, message: error.message } });
}
// Ends only this thread, whatever a recipe has left open in it.
process.exit();
