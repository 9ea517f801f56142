import type { Ask } from './hop.ts';

/** How far a request has come. It is plain data, so a crawl can put it back into the queue between any two hops. */
export interface Course {
  /** What the next hop asks. */
  next: Ask;
  /** The URLs left behind in this attempt. */
  redirects: string[];
  /** Attempts begun, from 1. A redirect begins none. */
  attempts: number;
  /** How much of `retries` is used up. */
  retries: number;
  /** How much of `retryEmpty` is used up. */
  emptyRetries: number;
}

/** Whether a redirect has led back to a URL of this attempt, as one does that has set a cookie first. */
export function isRevisit({ next, redirects }: Course): boolean {
  return redirects.includes(next.url);
}
