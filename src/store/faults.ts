import { CrawlError } from '../errors.ts';
import { FORMAT } from './store.ts';

export function noCrawl(place: string): CrawlError {
  return new CrawlError('STATE', `There is no crawl in ${place}. Name the crawl's state with --state.`);
}

export function unknownFormat(place: string, format: string): CrawlError {
  return new CrawlError(
    'STATE',
    `The crawl in ${place} has format ${format}, and this antcrawl reads format ${FORMAT}. Upgrade antcrawl.`,
  );
}

export function lostState(place: string): CrawlError {
  return new CrawlError('STATE', `The crawl in ${place} was lost or discarded while it was in use.`);
}

const refusals = new WeakSet<CrawlError>();

export function inUse(place: string): CrawlError {
  const error = new CrawlError(
    'STATE',
    `Other workers are on the crawl in ${place}. Stop them before you use --fresh.`,
  );
  refusals.add(error);
  return error;
}

/** Whether `discard` was refused because workers are on the crawl. */
export function isInUse(error: unknown): boolean {
  return error instanceof CrawlError && refusals.has(error);
}
