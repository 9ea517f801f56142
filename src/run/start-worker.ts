import { Worker, type WorkerOptions } from '../engine/worker.ts';
import { openWire } from './open-wire.ts';

/** A worker at work, on this thread or another. */
export interface Running {
  done: Promise<void>;
  stop(graceMs: number): void;
}

/** Starts a worker on this thread, with a wire of its own. */
export function startWorker(options: Omit<WorkerOptions, 'wire'>): Running {
  let worker: Worker | undefined;
  let isStopped = false;
  const done = openWire(options.plan).then(async (wire) => {
    try {
      worker = new Worker({ ...options, wire });
      if (!isStopped) await worker.run();
    } finally {
      await wire.close();
    }
  });
  return {
    done,
    stop(graceMs) {
      isStopped = true;
      worker?.stop(graceMs);
    },
  };
}
