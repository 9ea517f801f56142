import { Command } from 'commander';
import { crawlOptions } from '../options/crawl-options.ts';
import { VERSION } from '../version.ts';
import { addFlags } from './flags.ts';

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  antcrawl ${line}`).join('\n')}`;
}

/** The commands and their flags. A command's code is loaded only when it runs, and gives its exit code to `exit`. */
export function createProgram(exit: (code: number) => void): Command {
  const program = new Command('antcrawl')
    .description('A web crawler that does not lose, repeat or garble data.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('(add --help for usage)')
    .addHelpText('after', examples('demo', 'crawl https://example.com -o pages.jsonl', 'crawl --help'));

  const crawl = program
    .command('crawl')
    .summary('crawl a site or run a recipe; the same command resumes')
    .description('Crawls from start URLs, or by a recipe in TS, JS, YAML or JSON. The same command resumes.')
    .argument('[url|recipe...]')
    .addHelpText(
      'after',
      examples(
        'crawl https://example.com -o pages.jsonl',
        'crawl https://shop.example --follow a.next --each .product --field name=h2 --field link=a@href -o shop.csv',
        'crawl https://example.com --check-external --max-failures 0 -o links.csv',
        'crawl people.ts --state redis://queue:6379 --no-output',
      ),
    );
  const crawlFlags = addFlags(crawl, crawlOptions);
  crawl.optionsGroup('Output:').option('--no-output', 'keep the records only in the state');
  crawl.action(async (targets) => exit(await (await import('./crawl-command.ts')).runCrawl(targets, crawlFlags())));

  return program;
}
