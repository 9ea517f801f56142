import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openState, type StateOptions } from '../../src/report/state.ts';
import { antcrawl, scratch } from '../support/cli.ts';
import { lacks } from '../support/programs.ts';
import { startRedis, until } from '../support/redis.ts';
import { type Hit, numbered, page, serve } from '../support/site.ts';

/** Each kind of state, with a function that gives an empty one. */
export const PLACES = [
  { kind: 'a folder', isMissing: false, newState: async () => join(scratch(), 'state') },
  { kind: 'Redis', isMissing: lacks('redis-server'), newState: async () => (await startRedis()).url },
];

/** Runs commands in one folder, and on one state if it is given. */
export function commandsOn(state?: string) {
  const cwd = scratch();
  const start = (...args: (string | number)[]) => antcrawl([...args, ...(state ? ['--state', state] : [])], { cwd });
  return {
    cwd,
    start,
    run: (...args: (string | number)[]) => start(...args).exit,
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
  };
}

export async function opened(options: StateOptions) {
  const state = await openState(options);
  onTestFinished(() => state.close());
  return state;
}

export async function listed<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** A `numbered` site that answers its first `free` requests, and the rest only after `release`. */
export async function gatedSite(size: number, free: number) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const site = await serve({
    '*': async (hit: Hit) => {
      if (site.hits.indexOf(hit) >= free) await released;
      return numbered(size)['*'](hit);
    },
  });
  return { ...site, release };
}

/** A site with a 500, a dropped connection and a page that robots.txt forbids. The first two work once it is mended. */
export async function brokenSite() {
  let isMended = false;
  const site = await serve({
    '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /private' },
    '/': page('home', '/a', '/500', '/cut', '/private'),
    '/a': page('a'),
    '/500': () => (isMended ? page('500', '/behind') : { status: 500 }),
    '/cut': (_, response) => {
      if (isMended) return page('cut');
      response.writeHead(200, { 'content-type': 'text/html', 'content-length': 100 });
      response.write('<p>', () => response.destroy());
    },
    '/behind': page('behind'),
  });
  const mend = () => {
    isMended = true;
  };
  return { ...site, mend };
}

export function dashboardUrl({ printed }: { printed: { stderr: string } }) {
  return until(() => /dashboard is at (\S+)/.exec(printed.stderr)?.[1]) as Promise<string>;
}
