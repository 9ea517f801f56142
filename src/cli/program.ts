import { Command } from 'commander';
import { crawlOptions, outputOptions } from '../options/crawl-options.ts';
import { fetchOptions } from '../options/fetch-options.ts';
import { VERSION } from '../version.ts';
import { addExamples, addFlags } from './flags.ts';
import { addStateCommands } from './state-commands.ts';

/** The commands and their flags. A command's code is loaded only when it runs, and gives its exit code to `exit`. */
export function createProgram(exit: (code: number) => void): Command {
  const program = new Command('antcrawl')
    .description('A web crawler that does not lose, repeat or garble data.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('(add --help for usage)');
  addExamples(program, 'demo', 'crawl https://example.com -o pages.jsonl', 'crawl --help');

  const crawl = program
    .command('crawl')
    .summary('crawl a site or run a recipe; the same command resumes')
    .description('Crawls from start URLs, or by a recipe in TS, JS, YAML or JSON. The same command resumes.')
    .argument('[url|recipe...]');
  const crawlFlags = addFlags(crawl, crawlOptions);
  crawl.optionsGroup('Output:').option('--no-output', 'keep the records only in the state');
  addExamples(
    crawl,
    'crawl https://example.com -o pages.jsonl',
    'crawl https://shop.example --follow a.next --each .product --field name=h2 --field link=a@href -o shop.csv',
    'crawl https://example.com --check-external --max-failures 0 -o links.csv',
    'crawl people.ts --state redis://queue:6379 --no-output',
  );
  crawl.action(async (targets: string[]) => {
    const flags = crawlFlags();
    // The port is optional, so in `--dashboard URL` the URL has been taken for one.
    if (typeof flags.dashboard === 'string' && /[./]/.test(flags.dashboard)) {
      targets.unshift(flags.dashboard);
      flags.dashboard = true;
    }
    exit(await (await import('./crawl-command.ts')).runCrawl(targets, flags));
  });

  const fetch = program
    .command('fetch')
    .summary('print or save one URL')
    .description('Fetches one URL, and prints its text as UTF-8 or saves its bytes.')
    .argument('<url>');
  const fetchFlags = addFlags(fetch, fetchOptions);
  addExamples(
    fetch,
    'fetch https://example.com --retries 5 --info',
    'fetch https://example.com/big.zip -o big.zip',
    'fetch https://example.com/search --form q=ants',
  );
  fetch.action(async (url) => exit(await (await import('./fetch-command.ts')).runFetch(url, fetchFlags())));

  addStateCommands(program, exit);

  const demo = program
    .command('demo')
    .summary('crawl a small bundled site on loopback, offline')
    .description('Crawls a small bundled site on loopback, offline.')
    .option('--serve [port]', 'only serve the site, to try your own commands on it (default: 8321)');
  const demoFlags = addFlags(demo, { ...outputOptions, quiet: crawlOptions.quiet, verbose: crawlOptions.verbose });
  addExamples(demo, 'demo -o pages.csv', 'demo --serve');
  demo.action(async ({ serve }) => exit(await (await import('./demo-command.ts')).runDemo({ serve, ...demoFlags() })));

  // Set last, or the commands would inherit it.
  return program.showHelpAfterError('(to crawl a site or run a recipe: antcrawl crawl URL|FILE; add --help for usage)');
}
