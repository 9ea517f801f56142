import type { Element } from 'domhandler';
import { text } from '../../options/kinds.ts';
import { hrefsAt, resolveLink } from '../../page/links.ts';
import type { PlannedContext } from '../plan.ts';
import type { RequestData } from '../recipe.ts';
import { priority as priorityKind, routeName } from '../request.ts';
import type { Spot } from '../spot.ts';
import { readQuery, readRule } from './field.ts';
import { contentOf, type Query, type Scope } from './query.ts';

/** A rule of `follow` or `into`. */
export interface Link {
  query: Query;
  route: string;
  /** The URLs that it finds, which may be relative. */
  find(scope: Scope): string[];
  request(context: PlannedContext, hrefs: string[], data: RequestData | undefined): void;
}

/** A value that can stand in a URL. An API ends its pages with null, false or an empty text. */
function usable(value: unknown): string[] {
  return ['string', 'number', 'bigint'].includes(typeof value) && value !== '' ? [String(value)] : [];
}

/** A disabled button has a `javascript:` link, and leads nowhere. */
const OTHER_SCHEME = /^\s*(?!https?:)[a-z][a-z\d+.-]*:/i;

/** The links of the matches, as written: the crawl resolves only those that are new to it. */
function hrefsOf(query: Query, scope: Scope): string[] {
  const matches = query
    .all(scope)
    .flatMap<Element | string>((match) => ('value' in match ? usable(match.value) : match.element));
  return hrefsAt(scope.page, matches).filter((href) => !OTHER_SCHEME.test(href));
}

/** The round trip through UTF-8 mends a lone surrogate, on which `encodeURIComponent` would throw. */
function encode(value: string): string {
  return encodeURIComponent(Buffer.from(value).toString());
}

export function compileLink(given: unknown, spot: Spot, routes: object, own: string, each?: Query): Link {
  const rule = readRule(given, spot, ['route', 'url', 'priority']);
  const query = readQuery(rule, spot, each);
  const route = spot.read(rule, 'route', routeName(routes)) ?? own;
  const priority = spot.read(rule, 'priority', priorityKind) ?? 0;
  const template = spot.read(rule, 'url', text);
  if (template?.includes('{}') === false) {
    throw spot.at('url').mistake("expected {} where the value goes, as in '/items?page={}'");
  }
  const fill = (value: string): string => template?.split('{}').join(value) ?? value;
  // The page chooses the site here, so the scope applies.
  if (template === undefined || template.startsWith('{}')) {
    return {
      query,
      route,
      find(scope) {
        const hrefs = hrefsOf(query, scope);
        if (template === undefined) return hrefs;
        return hrefs.flatMap((href) => resolveLink(scope.page, href)?.href ?? []).map(fill);
      },
      request: ({ result }, hrefs, data) => result.followed.push({ hrefs, route, priority, data }),
    };
  }
  return {
    query,
    route,
    find: (scope) => query.all(scope).flatMap((match) => usable(contentOf(match)).map(encode).map(fill)),
    request({ enqueue }, urls, data) {
      for (const url of urls) enqueue({ url, route, priority, data });
    },
  };
}
