export const INTERRUPTED = 130;

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** npm passes a signal on to its child, which has already had it from the terminal. */
const ECHO_MS = 30;

/** Calls `stop` at the first Ctrl-C, and exits at the second. Returns a function that ends the watch. */
export function onInterrupt(stop: () => void): () => void {
  let firstAtMs: number | undefined;
  const listener = (): void => {
    if (firstAtMs === undefined) {
      firstAtMs = performance.now();
      stop();
    } else if (!process.env.npm_execpath || performance.now() - firstAtMs > ECHO_MS) process.exit(INTERRUPTED);
  };
  for (const signal of SIGNALS) process.on(signal, listener);
  return () => {
    for (const signal of SIGNALS) process.off(signal, listener);
  };
}
