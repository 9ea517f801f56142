import type { Ask, Hop, Reply } from '../hop.ts';
import { siteOf } from '../site.ts';

/** Makes the `user:password` of a start URL, which `toAsk` has put into a header, count for all of that URL's site. */
export function withSiteLogins<Sent extends Hop>(
  send: (hop: Sent) => Promise<Reply>,
  starts: readonly Ask[],
): typeof send {
  const logins = new Map<string, string>();
  for (const { url, headers } of starts) {
    if (headers?.authorization?.startsWith('Basic ')) logins.set(siteOf(new URL(url)), headers.authorization);
  }
  if (logins.size === 0) return send;
  return (hop) => {
    const authorization = hop.trusted && logins.get(siteOf(new URL(hop.url)));
    return send(authorization ? { ...hop, headers: { authorization, ...hop.headers } } : hop);
  };
}
