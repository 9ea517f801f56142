import { watchAbort } from '../fetch/abort.ts';

/** Rejects as soon as `signal` aborts, for work that cannot be cancelled: a stuck browser never answers. */
export function until<Result>(signal: AbortSignal, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    work.then(resolve, reject).finally(watchAbort(signal, reject));
  });
}
