import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { start } from './command.mjs';

/**
 * @typedef {object} Contender One row of a table.
 * @property {string} name
 * @property {(string | number)[]} command With `env`, `endings` and `limitSeconds`, as for `start`.
 * @property {{ takeHits(): Map | Promise<Map> }} [server] Tells how often each page was served since it was last asked.
 * @property {(asked: number) => number} [runs] How many runs it gets, where that is not the number asked for.
 * @property {() => Promise<void>} [prepare] Runs before each run, untimed.
 * @property {(contender: Contender, cwd: string) => Promise<object>} [drive] For a run that is more than one command.
 * @property {(run: object) => Promise<object | undefined>} [check] Throws for a wrong result, and may add figures.
 */

/** Gives each contender's medians, or its `fault`. They take turns, so that a drift in the machine touches all alike. */
export async function measure(contenders, { runs, folder }) {
  const rows = contenders.map((contender) => ({ contender, wanted: contender.runs?.(runs) ?? runs, samples: [] }));
  const isDue = ({ fault, samples, wanted }) => !fault && samples.length < wanted;
  while (rows.some(isDue)) {
    for (const row of rows.filter(isDue)) {
      try {
        row.samples.push(await runOnce(row.contender, folder));
        const { seconds, pages } = row.samples.at(-1);
        console.error(`  ${row.contender.name}: ${seconds.toFixed(2)} s${pages ? `, ${pages} pages` : ''}`);
      } catch (error) {
        row.fault = error.message;
        console.error(`  ${row.contender.name} failed: ${row.fault}`);
      }
    }
  }
  return rows.map(({ contender, samples, fault }) => ({
    ...contender,
    ...medians(samples),
    runs: samples.length,
    fault,
  }));
}

async function runOnce(contender, folder) {
  const { server, prepare, drive, check } = contender;
  const cwd = mkdtempSync(join(folder, 'run-'));
  try {
    await prepare?.();
    await server?.takeHits();
    const run = await (drive ? drive(contender, cwd) : start(contender, cwd).exit);
    const hits = (await server?.takeHits()) ?? new Map();
    if (server && hits.size === 0) throw new Error(`fetched no page\n${run.stderr}`);
    const figures = await check?.({ ...run, hits, cwd });
    return { ...run, pages: hits.size, rate: hits.size / run.seconds, ...figures };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function medians(samples) {
  const medianOf = (key) => {
    const values = samples.map((sample) => sample[key]);
    if (typeof values[0] !== 'number') return values[0];
    values.sort((a, b) => a - b);
    return (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
  };
  return Object.fromEntries(Object.keys(samples[0] ?? {}).map((key) => [key, medianOf(key)]));
}
