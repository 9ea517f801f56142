import { escapeBytes, normaliseEscapes } from './escapes.ts';

/** How much of a robots.txt is read: the least that RFC 9309 allows. */
export const ROBOTS_LIMIT_BYTES = 500 * 1024;

/** What a robots.txt says to one user agent, as plain data. */
export interface RobotsRules {
  /** In order of precedence: the first that matches decides. */
  rules: Rule[];
  /** The longest Crawl-delay in the agent's groups, with no cap. */
  crawlDelayMs?: number;
  /** As listed, so possibly relative or no URL at all. */
  sitemaps: string[];
}

interface Rule {
  allow: boolean;
  /** The text between wildcards. A pattern with no `$` ends in a wildcard, and so in an empty piece. */
  pieces: string[];
  /** The pattern has a `?`. */
  hasQuery: boolean;
}

interface Group {
  rules: Rule[];
  crawlDelayMs?: number;
}

/** A missing colon and the common misspellings are forgiven, since what the site wants is plain. */
const FIELD = /^(user[- ]?agent|allow|diss?all?ow|crawl-?delay|site-?map)(?:\s*:|\s)(.*)/i;

/** Reads a robots.txt by RFC 9309. Groups that name the user agent's first word apply, or else those for `*`. */
export function parseRobots(body: Uint8Array, userAgent: string): RobotsRules {
  const token = tokenOf(userAgent);
  const groups = new Map<string, Group>();
  const sitemaps = new Set<string>();
  const current = new Set<Group>();
  let namingAgents = false;

  for (const line of linesOf(body)) {
    const [, name, rest] = FIELD.exec(line.replace(/#.*/, '').trim()) ?? [];
    if (name === undefined || rest === undefined) continue;
    const field = name.toLowerCase();
    const value = rest.trim();
    if (field.startsWith('site')) {
      if (value) sitemaps.add(value);
    } else if (field.startsWith('user')) {
      if (!namingAgents) current.clear();
      namingAgents = true;
      const agent = tokenOf(value);
      if (agent !== '*' && (agent !== token || !agent)) continue;
      const group = groups.get(agent) ?? { rules: [] };
      groups.set(agent, group);
      current.add(group);
    } else {
      namingAgents = false;
      for (const group of current) {
        if (field.startsWith('crawl')) addDelay(group, value);
        else if (value) group.rules.push(ruleOf(field === 'allow', value));
      }
    }
  }

  const group = groups.get(token) ?? groups.get('*') ?? { rules: [] };
  group.rules.sort((a, b) => lengthOf(b) - lengthOf(a) || Number(b.allow) - Number(a.allow));
  return { ...group, sitemaps: [...sitemaps] };
}

/** Whether the rules let a URL be fetched. Takes its `pathname + search`. */
export function allows({ rules }: RobotsRules, pathAndQuery: string): boolean {
  if (rules.length === 0 || pathAndQuery === '/robots.txt') return true;
  const target = normaliseEscapes(pathAndQuery);
  const queryTarget = unescapeQuery(target);
  return rules.find((rule) => matches(rule.pieces, rule.hasQuery ? queryTarget : target))?.allow ?? true;
}

/** Bytes beyond ASCII come out percent-encoded, so a file in a legacy charset matches the URLs of its site. */
function linesOf(body: Uint8Array): string[] {
  const lines = Buffer.from(body.subarray(0, ROBOTS_LIMIT_BYTES + 1))
    .toString('latin1')
    .replace(/^\xef\xbb?\xbf?/, '')
    .replace(/[\x80-\xff]+/g, (bytes) => escapeBytes(Buffer.from(bytes, 'latin1')))
    .split(/[\r\n]/);
  // Half a rule would match more than the whole of it.
  if (body.length > ROBOTS_LIMIT_BYTES) lines.pop();
  return lines;
}

function tokenOf(agent: string): string {
  return agent
    .trim()
    .replace(/[\s/;,(].*/, '')
    .toLowerCase();
}

function addDelay(group: Group, seconds: string): void {
  const delayMs = Math.round(Number.parseFloat(seconds) * 1000);
  if (Number.isFinite(delayMs) && delayMs > (group.crawlDelayMs ?? 0)) group.crawlDelayMs = delayMs;
}

function ruleOf(allow: boolean, pattern: string): Rule {
  const whole = pattern.endsWith('$') ? pattern.slice(0, -1) : `${pattern}*`;
  const pieces = unescapeQuery(whole.split(/\*+/).map(normaliseEscapes).join('*')).split('*');
  return { allow, pieces, hasQuery: pattern.includes('?') };
}

/** The length of the pattern as it would be written, with its `$` and without a final `*`. */
function lengthOf({ pieces }: Rule): number {
  return pieces.reduce((sum, piece) => sum + piece.length + 1, pieces.at(-1) === '' ? -2 : 0);
}

/** RFC 9309 (2.2.2) holds `?to=https://a` and `?to=https%3A%2F%2Fa` equal. In a path, `%2F` is not `/`. */
function unescapeQuery(text: string): string {
  const start = text.indexOf('?');
  return start < 0 ? text : text.slice(0, start) + text.slice(start).replace(/%2F|%3A/g, decodeURIComponent);
}

/** The earliest place for each piece leaves the most room for the rest, so no choice is ever undone. */
function matches(pieces: string[], text: string): boolean {
  const first = pieces[0] as string;
  if (pieces.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (let index = 1; index < pieces.length - 1; index++) {
    const piece = pieces[index] as string;
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  const last = pieces.at(-1) as string;
  return text.length - last.length >= position && text.endsWith(last);
}
