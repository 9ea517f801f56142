import { checkSelector } from '../page/select.ts';
import * as kinds from './crawl-kinds.ts';
import { boolean, choice, duration, integer, type Kind, list, pairs, positive, text } from './kinds.ts';
import { group, type InputOf, type SettingsOf } from './option.ts';
import { requestOptions } from './request-options.ts';

const selector: Kind<string, string> = {
  parse(input, source) {
    const css = text.parse(input, source);
    checkSelector(css);
    return css;
  },
};

/** Which crawl a command works on. */
export const stateOptions = group('State', {
  state: {
    kind: kinds.statePlace,
    flag: '--state <dir|redis://...>',
    help: "where the crawl's queue and records are kept, in place of a folder under .antcrawl/",
  },
  name: {
    kind: text,
    flag: '--name <name>',
    help: "tells crawls apart in one Redis, in place of the recipe's file name or the first start URL's host",
  },
});

export const outputOptions = group('Output', {
  output: { kind: kinds.output, flag: '-o, --output <file>', help: 'write the records to this file, not to stdout' },
  format: {
    kind: choice('jsonl', 'json', 'csv'),
    flag: '--format <jsonl|json|csv>',
    help: "the records' format, in place of the one that the file's extension names",
  },
});

/** Every option of a crawl. */
export const crawlOptions = {
  ...group('Scope', {
    urls: {
      kind: text,
      flag: '--urls <file>',
      help: "more start URLs: one a line, or a CSV with a url column, whose other columns join the records; '-' is stdin",
    },
    scope: {
      kind: choice('path', 'host', 'domain', 'any'),
      flag: '--scope <path|host|domain|any>',
      help: 'how far from the start URLs links are followed',
      default: 'host',
      shapesResult: true,
    },
    include: {
      kind: list(kinds.urlPattern),
      flag: '--include <pattern>',
      help: "follow only URLs that match: a glob on the path and query, or 're:' and a regular expression on the URL",
      default: [],
      shapesResult: true,
    },
    exclude: {
      kind: list(kinds.urlPattern),
      flag: '--exclude <pattern>',
      help: 'follow no URL that matches',
      default: [],
      shapesResult: true,
    },
    checkExternal: {
      kind: boolean,
      flag: '--check-external',
      help: 'request off-site links and redirects once, and follow nothing there',
      default: false,
      shapesResult: true,
    },
    sitemaps: {
      kind: boolean,
      flag: '--sitemaps',
      help: "also crawl the URLs in the sites' sitemaps",
      default: false,
      shapesResult: true,
    },
    maxDepth: {
      kind: integer(0),
      flag: '--max-depth <n>',
      help: 'links to follow from a start URL, which has depth 0',
      shapesResult: true,
    },
    maxPages: { kind: integer(1), flag: '--max-pages <n>', help: 'stop after this many pages', shapesResult: true },
    maxFailures: {
      kind: kinds.failureLimit,
      flag: '--max-failures <n|n%>',
      help: 'exit with code 3 if more requests than this have failed',
    },
  }),
  ...group('Pace', {
    concurrency: {
      kind: integer(1, 10_000),
      flag: '--concurrency <n>',
      help: 'requests at once, for each worker',
      default: 128,
    },
    hostConcurrency: {
      kind: integer(1, 100_000),
      flag: '--host-concurrency <n>',
      help: 'requests at once to one host name, over all workers',
      default: 4,
    },
    delay: {
      kind: duration,
      flag: '--delay <duration>',
      help: 'the time between request starts to one host name, over all workers',
      default: 0,
    },
    robots: { kind: boolean, flag: '--no-robots', help: 'ignore robots.txt', default: true, shapesResult: true },
    threads: {
      kind: integer(1, 256),
      flag: '--threads <n>',
      help: 'workers in this process, for a recipe that is flags or a file; by default more than one only where that is faster',
    },
  }),
  ...group('Extraction', {
    each: { kind: text, flag: '--each <selector>', help: 'emit a record for every match', shapesResult: true },
    fields: {
      kind: pairs<string>('=', 'name=selector'),
      flag: '--field <name=selector[@attr]>',
      help: "a field of the record: the first match's text, or its attribute",
      shapesResult: true,
    },
    follow: { kind: list(text), flag: '--follow <selector>', help: 'follow only these links', shapesResult: true },
    markdown: {
      kind: boolean,
      flag: '--markdown',
      help: "add each page's main content as Markdown",
      default: false,
      shapesResult: true,
    },
    render: {
      kind: choice('always', 'auto', 'never'),
      flag: '--render <always|auto|never>',
      help: 'run pages in Chromium; auto does so only for a page that is an empty shell',
      default: 'never',
      shapesResult: true,
    },
    waitFor: {
      kind: selector,
      flag: '--wait-for <selector>',
      help: 'with --render, read a page only once this has a match',
      shapesResult: true,
    },
    browser: {
      kind: text,
      flag: '--browser <file>',
      help: 'the Chromium or Chrome for --render, in place of CHROME_PATH or the one that is found',
    },
  }),
  ...outputOptions,
  ...group('Output', {
    save: { kind: text, flag: '--save <dir>', help: 'keep each body as a file in this folder', shapesResult: true },
    warc: { kind: text, flag: '--warc <file>', help: 'archive requests and responses as WARC', shapesResult: true },
  }),
  ...stateOptions,
  ...group('State', {
    fresh: { kind: boolean, flag: '--fresh', help: 'discard the stored crawl and begin anew', default: false },
    lease: {
      kind: positive(duration),
      flag: '--lease <duration>',
      help: 'how long a worker may be silent before others take over its requests',
      default: '30s',
    },
    cache: { kind: text, flag: '--cache <dir>', help: 'keep responses, and ask only whether they have changed' },
    replay: { kind: boolean, flag: '--replay', help: 'use what the cache holds without asking', default: false },
  }),
  ...group('Watching', {
    dashboard: { kind: kinds.port, flag: '--dashboard [port]', help: 'serve a live page and /metrics on loopback' },
    quiet: { kind: boolean, flag: '-q, --quiet', help: 'print only errors', default: false },
    verbose: { kind: boolean, flag: '-v, --verbose', help: 'log each attempt', default: false },
  }),
  ...requestOptions,
};

/** The options of a crawl, as code passes them. docs/options.md describes each. */
export type CrawlOptions = InputOf<typeof crawlOptions>;
export type CrawlSettings = SettingsOf<typeof crawlOptions>;
