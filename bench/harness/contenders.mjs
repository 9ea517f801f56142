// The command lines of antcrawl and its peers.
import { join } from 'node:path';
import { start } from './command.mjs';
import { BENCH, ROOT } from './paths.mjs';

/** Connections to a host, for every contender. It is the one default of ours that is raised. */
export const CONNECTIONS = 32;
export const OUTPUT = 'records.jsonl';

export const isOurs = ({ name }) => name.startsWith('antcrawl');
export const ONCE = () => 1;

export function antcrawl(...args) {
  return [process.execPath, join(ROOT, 'dist/cli.js'), ...args];
}

export function crawl(...args) {
  return antcrawl('crawl', ...args, '--host-concurrency', CONNECTIONS, '-o', OUTPUT);
}

export function script(path, ...args) {
  return [process.execPath, join(BENCH, path), ...args];
}

/** The counts of the latest crawl under `cwd`, and how long `status` took to give them. */
export async function status(cwd) {
  const { stdout, seconds } = await start({ command: antcrawl('status', '--json') }, cwd).exit;
  return { ...JSON.parse(stdout), statusSeconds: seconds };
}

/** What the peers' scripts read from their environment. `maxPages` shortens a trial. */
function jobOf({ url, certificate, maxPages = 0 }) {
  const trust = certificate && { NODE_EXTRA_CA_CERTS: certificate, SSL_CERT_FILE: certificate };
  return { START_URL: url, MAX_PAGES: maxPages, CONNECTIONS, OUTPUT, ...trust };
}

export function crawlee(job, server, env) {
  return {
    name: 'Crawlee',
    command: script(`peers/crawlee-${job}.mjs`),
    env: { ...jobOf(server), ...env },
    server,
    runs: ONCE,
  };
}

export function scrapy(job, server, env) {
  const command = ['/usr/bin/python3', join(BENCH, 'peers/scrapy_spiders.py'), job];
  return { name: 'Scrapy', command, env: { ...jobOf(server), ...env }, server, runs: ONCE };
}

export function spiderRs(server) {
  return { name: 'spider-rs', command: script('peers/spider-rs.mjs'), env: jobOf(server), server };
}

/** It stays on the start URL's host unless told otherwise, and is kept from asking any other about the certificate. */
export function wget2(server) {
  const command = [
    ...['wget2', '--no-config', '--quiet', '--recursive', '--level=0', `--max-threads=${CONNECTIONS}`],
    ...['--accept-regex=(/|\\.html)$', '--output-document=/dev/null', '--no-ocsp', '--no-hsts', '--no-hpkp'],
    ...(server.certificate ? [`--ca-certificate=${server.certificate}`] : []),
    server.url,
  ];
  // 8 says that some link was broken.
  return { name: 'wget2', command, endings: [0, 8], server };
}
