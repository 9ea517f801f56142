import type { Done, Outcome } from './sync.ts';

type Failed = Extract<Outcome, { kind: 'failed' }>;
type Skipped = Extract<Outcome, { kind: 'skipped' }>;

/** What it takes to undo a failure. */
export type Failure = Omit<Failed, 'report'>;

/** An entry of the `failed` or `skipped` log. */
export interface Logged {
  report: string;
  undo?: Failure;
}

/** Long enough to read quickly, and short enough that a reader's memory stays small. */
const CHUNK_CHARS = 1 << 18;

/** An outcome's entry in its log, as JSON. */
export function logged({ report, ...outcome }: Failed | Skipped): string {
  return JSON.stringify({ report, undo: outcome.kind === 'failed' ? outcome : undefined } satisfies Logged);
}

/** What a redirect's outcome becomes if another job owns its end. With nothing, it stays as it is. */
export function duplicateOf({ job, ended }: Done): Skipped | undefined {
  if (ended?.duplicate === undefined) return undefined;
  return { kind: 'skipped', job, reason: 'duplicate', report: ended.duplicate };
}

/** Joins records into the chunks that the record log is made of. */
export function toChunks(records: string[]): { count: number; text: string }[] {
  const chunks: { count: number; text: string }[] = [];
  let [start, chars] = [0, 0];
  records.forEach((record, index) => {
    chars += record.length;
    if (chars < CHUNK_CHARS && index < records.length - 1) return;
    chunks.push({ count: index + 1 - start, text: records.slice(start, index + 1).join('\n') });
    [start, chars] = [index + 1, 0];
  });
  return chunks;
}
