type Watcher = (reason: unknown) => void;

const watchers = new WeakMap<AbortSignal, Set<Watcher>>();

/**
 * Calls `watcher` when `signal` aborts, until the returned function is called. All watchers share one listener: a signal
 * that hundreds of requests hold would be slow to add to, and Node would warn of a leak.
 */
export function watchAbort(signal: AbortSignal, watcher: Watcher): () => void {
  const all = watchers.get(signal) ?? listen(signal);
  all.add(watcher);
  return () => all.delete(watcher);
}

function listen(signal: AbortSignal): Set<Watcher> {
  const all = new Set<Watcher>();
  watchers.set(signal, all);
  signal.addEventListener('abort', () => {
    for (const watcher of all) watcher(signal.reason);
  });
  return all;
}

/** Waits, or rejects with the signal's reason. */
export function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = setTimeout(() => {
      unwatch?.();
      resolve();
    }, ms);
    const unwatch =
      signal &&
      watchAbort(signal, (reason) => {
        clearTimeout(timer);
        reject(reason);
      });
  });
}
