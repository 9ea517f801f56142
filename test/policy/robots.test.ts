import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allows, parseRobots, ROBOTS_LIMIT_BYTES } from '../../src/policy/robots.ts';

const parse = (text, agent = 'antcrawl/1.0 (+https://example.com)') => parseRobots(Buffer.from(text), agent);
const allowed = (text, ...paths) => paths.filter((path) => allows(parse(text), path));

describe('groups', () => {
  it('merges the groups that name us, in any case and with any version, and then ignores *', () => {
    const text =
      'User-agent: *\nDisallow: /a\nUser-agent: AntCrawl/2\nUser-agent: x\nDisallow: /b\nuser-agent: antcrawl\ndisallow: /c';
    expect(allowed(text, '/a', '/b', '/c')).toEqual(['/a']);
  });

  it('does not take a longer or shorter name for ours', () => {
    expect(allowed('User-agent: ant\nUser-agent: antcrawl-news\nUser-agent: antcrawl2\nDisallow: /', '/')).toEqual([
      '/',
    ]);
  });

  it('allows everything where our group is empty', () => {
    expect(allowed('User-agent: antcrawl\nDisallow:\n\nUser-agent: *\nDisallow: /', '/a')).toEqual(['/a']);
  });

  it('ends the list of agents at a Crawl-delay, and not at a Sitemap', () => {
    expect(allowed('User-agent: *\nCrawl-delay: 1\nUser-agent: bad\nDisallow: /', '/')).toEqual(['/']);
    expect(allowed('User-agent: *\nSitemap: /s.xml\nUser-agent: bad\nDisallow: /', '/')).toEqual([]);
  });

  it('gives our delay and every sitemap, as data that survives JSON', () => {
    const rules = parse(
      'Sitemap: https://a.test/é.xml\nUser-agent: x\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: 0.25\nDisallow: /*a$',
    );
    expect(rules).toMatchObject({ crawlDelayMs: 250, sitemaps: ['https://a.test/%C3%A9.xml'] });
    expect(JSON.parse(JSON.stringify(rules))).toStrictEqual(rules);
  });

  it.each(['soon', '-1', '0', 'Infinity', ''])('ignores the delay "%s"', (value) => {
    expect(parse(`User-agent: *\nCrawl-delay: ${value}`).crawlDelayMs).toBeUndefined();
  });
});

describe('syntax', () => {
  it('reads a BOM, bare CRs, comments, a missing colon and a misspelling', () => {
    expect(allowed('\ufeffUser agent *\r\tDisalow : /a # why\r# Disallow: /b', '/a', '/b')).toEqual(['/b']);
  });

  it('stops at the limit, and drops the line that it cuts', () => {
    const head = 'User-agent: *\nDisallow: /\nAllow: /early\n#'.padEnd(ROBOTS_LIMIT_BYTES - '\nAllow: /p'.length);
    expect(allowed(`${head}\nAllow: /public\nAllow: /late`, '/early', '/private', '/late')).toEqual(['/early']);
  });
});

describe('matching', () => {
  it.each([
    ['Disallow: /a\nAllow: /a/b', '/a/b', true],
    ['Allow: /a\nDisallow: /a/b', '/a/b', false],
    ['Disallow: /a\nAllow: /a', '/a', true],
    ['Disallow: /\nAllow: /$', '/', true],
    ['Disallow: /\nAllow: /$', '/?a', false],
    ['Disallow: /', '/robots.txt', true],
    ['Disallow: /A', '/a', true],
    ['Disallow: /voilà', '/voil%c3%a0', false],
    ['Disallow: /%7Eada', '/~ada', false],
    ['Disallow: /a b', '/a%20b', false],
    ['Disallow: /a%2Fb', '/a/b', true],
    ['Disallow: /a%2A', '/a*', false],
    ['Disallow: /a%2A', '/ab', true],
    ['Disallow: /a$b', '/a$b', false],
    ['Disallow: /*filter[', '/?filter%5Bsize%5D=1', false],
    ['Disallow: /go?to=https://', '/go?to=https%3A%2F%2Fa.test', false],
    ['Disallow: /*/edit', '/login?next=%2Fedit', true],
  ])('%j with %s gives %s', (rules, path, expected) => {
    expect(allows(parse(`User-agent: *\n${rules}`), path)).toBe(expected);
  });

  it('matches a path in a legacy charset byte for byte', () => {
    const rules = parseRobots(Buffer.from('User-agent: *\nDisallow: /caf\xe9', 'latin1'), 'antcrawl');
    expect(allows(rules, '/caf%E9')).toBe(false);
  });

  it('agrees with a regular expression on wildcards', () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    const property = fc.property(text('a', 'b', '*'), fc.constantFrom('', '$'), text('a', 'b'), (glob, end, path) => {
      const matches = new RegExp(`^${glob.replaceAll('*', '.*')}${end}`).test(path);
      return allows(parse(`User-agent: *\nDisallow: /${glob}${end}`), `/${path}`) !== matches;
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('finishes on a pattern that would hang a backtracking matcher', () => {
    expect(allows(parse(`User-agent: *\nDisallow: /${'*a'.repeat(200)}*b`), `/${'a'.repeat(5000)}`)).toBe(true);
  });
});
