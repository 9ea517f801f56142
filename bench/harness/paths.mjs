import { join } from 'node:path';

export const BENCH = join(import.meta.dirname, '..');
export const ROOT = join(BENCH, '..');
/** Scratch files, and copies of sites that are kept between runs. */
export const WORK = join(BENCH, '.work');
