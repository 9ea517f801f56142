import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CrawlError, messageOf } from '../errors.ts';

/** Where crawls without `--state` are kept, in the working folder. */
const HOME = '.antcrawl';
const LATEST = join(HOME, 'latest');

/** The folder for a crawl that names no state. It becomes the latest. */
export function claimFolder(name: string, fingerprint: string): string {
  const folder = `${name.replace(/[^\w.-]/g, '_').slice(0, 60)}-${fingerprint.slice(0, 12)}`;
  try {
    if (mkdirSync(HOME, { recursive: true })) writeFileSync(join(HOME, '.gitignore'), '*\n');
    writeFileSync(`${LATEST}.${process.pid}`, folder);
    renameSync(`${LATEST}.${process.pid}`, LATEST);
  } catch (cause) {
    const message = `Cannot keep the crawl's state in ${HOME}: ${messageOf(cause)}. Name another folder with --state.`;
    throw new CrawlError('STATE', message, { cause });
  }
  return join(HOME, folder);
}

/** The folder of the last crawl that was run here without `--state`. */
export function latestFolder(): string {
  if (existsSync(LATEST)) return join(HOME, readFileSync(LATEST, 'utf8'));
  throw new CrawlError('STATE', "No crawl has been run in this folder. Name a crawl's state with --state.");
}
