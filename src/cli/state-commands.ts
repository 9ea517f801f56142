import type { Command } from 'commander';
import type { Schema, SettingsOf } from '../options/option.ts';
import { parseOptions } from '../options/parse.ts';
import { exportOptions, failuresOptions, retryOptions, statusOptions } from '../options/state-command-options.ts';
import { addExamples, addFlags } from './flags.ts';

interface StateCommand<S> {
  summary: string;
  schema: S;
  examples: string[];
  run(settings: SettingsOf<S>): Promise<number>;
}

/** Adds the commands that work on a crawl's state. */
export function addStateCommands(program: Command, exit: (code: number) => void): void {
  function add<S extends Schema>(name: string, { summary, schema, examples, run }: StateCommand<S>): void {
    const command = program
      .command(name)
      .summary(summary)
      .description(
        `${summary.replace(/^./, (first) => first.toUpperCase())}.\nWithout --state, it takes the latest crawl under .antcrawl/.`,
      );
    const flags = addFlags(command, schema);
    addExamples(command, ...examples);
    command.action(async () => exit(await run(parseOptions(schema, { values: flags(), source: 'flag' }))));
  }

  add('status', {
    summary: 'show how far a crawl is, and what holds it back',
    schema: statusOptions,
    examples: ['status', 'status --state redis://queue:6379 --json', 'status --dashboard 8080'],
    run: async (settings) => (await import('./status-command.ts')).runStatus(settings),
  });
  add('failures', {
    summary: 'list the failed or skipped requests as JSON Lines',
    schema: failuresOptions,
    examples: ['failures', 'failures --skipped'],
    run: async (settings) => (await import('./failures-command.ts')).runFailures(settings),
  });
  add('retry', {
    summary: 'queue the failed requests again, for the next run to fetch',
    schema: retryOptions,
    examples: ['retry', 'retry --code TIMEOUT,CONNECTION'],
    run: async (settings) => (await import('./retry-command.ts')).runRetry(settings),
  });
  add('export', {
    summary: "write a crawl's records, during or after the crawl",
    schema: exportOptions,
    examples: ['export -o pages.csv', 'export --state redis://queue:6379 --follow --cursor --after "$LAST" | ./load'],
    run: async (settings) => (await import('./export-command.ts')).runExport(settings),
  });
}
