import type { Command } from 'commander';

/** Adds the commands that work on a crawl's state. */
export function addStateCommands(_program: Command, _exit: (code: number) => void): void {}
