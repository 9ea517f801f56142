import { type Command, Option as Flag } from 'commander';
import type { Option, Schema } from '../options/option.ts';

/** An option's help, with its default where that says something. */
export function describe({ help, default: fallback }: Option): string {
  return typeof fallback === 'string' || typeof fallback === 'number' ? `${help} (default: ${fallback})` : help;
}

/** Gives `command` a flag for each option of `schema`, and returns a function that reads the ones that were given. */
export function addFlags(command: Command, schema: Schema): () => Record<string, unknown> {
  const flags = Object.entries(schema).map(([name, option]) => {
    const flag = new Flag(option.flag, describe(option)).helpGroup(`${option.group}:`);
    if (option.kind.repeats) flag.argParser((value: string, earlier: string[] = []) => [...earlier, value]);
    command.addOption(flag);
    return { name, attribute: flag.attributeName() };
  });
  return () =>
    Object.fromEntries(
      flags
        .filter(({ attribute }) => command.getOptionValueSource(attribute) === 'cli')
        .map(({ name, attribute }) => [name, command.getOptionValue(attribute)]),
    );
}

/** Ends the help of `command` with these command lines. */
export function addExamples(command: Command, ...lines: string[]): void {
  command.addHelpText('after', `\nExamples:\n${lines.map((line) => `  antcrawl ${line}`).join('\n')}`);
}
