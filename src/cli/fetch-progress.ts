import { formatBytes } from '../report/figures.ts';
import type { LiveLine } from './live-line.ts';

const REDRAW_MS = 100;
const BAR_WIDTH = 24;

/** Returns an `onProgress` that draws a bar on `line`. A quick download shows none. */
export function progressBar(line: LiveLine): (received: number, total: number | undefined) => void {
  let startedAtMs = 0;
  let drawnAtMs = 0;
  let lastReceived = Number.POSITIVE_INFINITY;
  return (received, total) => {
    const nowMs = performance.now();
    if (received < lastReceived) startedAtMs = drawnAtMs = nowMs;
    lastReceived = received;
    if (nowMs - drawnAtMs < REDRAW_MS) return;
    drawnAtMs = nowMs;
    const bytesPerSecond = (1000 * received) / (nowMs - startedAtMs);
    const rate = `${formatBytes(bytesPerSecond)}/s`;
    if (!total) return line.show(`${formatBytes(received)}  ${rate}`);
    const bar = '#'.repeat(Math.floor((BAR_WIDTH * received) / total)).padEnd(BAR_WIDTH, '-');
    const left = `${Math.ceil((total - received) / bytesPerSecond)} s left`;
    line.show(`[${bar}] ${formatBytes(received)} of ${formatBytes(total)}  ${rate}  ${left}`);
  };
}
