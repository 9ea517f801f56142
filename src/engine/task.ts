import { hash } from 'node:crypto';
import type { Course } from '../fetch/course.ts';
import type { Ask } from '../fetch/hop.ts';
import type { PlannedRequest, Routing } from '../recipe/plan.ts';

/**
 * How a request came to be, which decides where it may lead. A `link` is held to the scope. An `external` one lies
 * outside it and is only checked. `discovery` looks for the sitemaps of an origin, and `guess` is /sitemap.xml.
 */
export type Role = 'start' | 'link' | 'enqueued' | 'external' | 'discovery' | 'sitemap' | 'guess';

/** A request in a crawl, with how far it has come. */
export interface Task extends Routing {
  ask: Ask;
  role: Role;
  depth: number;
  referrer?: string;
  /** Its key is the user's own, so no URL stands for it. */
  keyed?: boolean;
  /** A start URL that was read as a sitemap, and is none. */
  notSitemap?: boolean;
  /** How many sitemap indexes have led to this sitemap. */
  nesting?: number;
  /** Why a row of a URL list cannot be fetched. */
  invalid?: string;
  course?: Course;
  /** Its last redirect led out of scope. */
  away?: boolean;
  /** The host's `recoveries` when this request was last throttled, and how many retries it has been given back. */
  throttled?: { recoveries: number; refunds: number };
}

/** A 128-bit hash, and a little more. */
export function idOf(key: string): string {
  return hash('sha256', key, 'base64url').slice(0, 22);
}

/** The default key. For a plain GET it is the URL. */
export function keyOf({ method, url, body }: Ask): string {
  if (body === undefined) return method === 'GET' ? url : `${method} ${url}`;
  return `${method} ${url} ${hash('sha256', body)}`;
}

/** A URL that is read as a sitemap, or only checked, is still to be fetched as a page. */
export function keyAs(role: 'sitemap' | 'discovery' | 'external', url: string): string {
  return `${role}\0${url}`;
}

export function isSitemap({ role }: Task): boolean {
  return role === 'discovery' || role === 'sitemap' || role === 'guess';
}

/** Whether it is at a URL out of scope, which is only checked. */
export function isAway({ role, course, away }: Task): boolean {
  return course?.redirects.length ? away === true : role === 'external';
}

export function idFor({ key, ask }: PlannedRequest): string {
  return idOf(key ?? keyOf(ask));
}

export function taskFor(
  { ask, route, priority, data, options, key }: PlannedRequest,
  { role, depth, referrer, invalid }: Pick<Task, 'role' | 'depth' | 'referrer' | 'invalid'>,
): Task {
  const keyed = key === undefined ? undefined : true;
  return { ask, route, priority, data, options, keyed, role, depth, referrer, invalid };
}
