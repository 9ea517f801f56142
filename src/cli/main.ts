#!/usr/bin/env node
import { CommanderError } from 'commander';
import { CrawlError } from '../errors.ts';
import { LiveLine } from './live-line.ts';
import { createProgram } from './program.ts';

const BAD_USAGE = 2;
const LINGER_MS = 200;

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  if (!(error instanceof CrawlError)) throw error;
  new LiveLine().print(`antcrawl: ${error.code}: ${error.message}`);
  return error.code === 'INVALID_OPTIONS' || error.code === 'INVALID_URL' ? BAD_USAGE : 1;
}

async function main(): Promise<void> {
  // A reader such as `head` may leave early. A write that matters hears of that through its callback.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  let exitCode = 0;
  try {
    await createProgram((code) => {
      exitCode = code;
    }).parseAsync();
  } catch (error) {
    exitCode = explain(error);
  }
  process.exitCode = exitCode;
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  // A recipe may have left a timer or a connection open. Only then is the exit forced: on Node 24, `process.exit` can
  // deadlock with a compiler thread that is still busy.
  setTimeout(() => process.exit(), LINGER_MS).unref();
}

void main();
