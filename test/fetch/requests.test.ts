import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startUrl, toAsk } from '../../src/fetch/ask.ts';
import { DigestChallenge } from '../../src/fetch/auth/digest-auth.ts';
import { withSiteLogins } from '../../src/fetch/auth/site-logins.ts';
import { toRequest } from '../../src/fetch/http/request.ts';
import { siteOf } from '../../src/fetch/site.ts';
import { parseOptions } from '../../src/options/parse.ts';
import { requestOptions } from '../../src/options/request-options.ts';
import { scratch } from '../support/cli.ts';
import { redirect, serve } from '../support/site.ts';
import { codeOf, failure, fetcher, get, rawServer } from './support.ts';

const DONE = 'HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ndone';

describe('a URL', () => {
  it.each([
    ['site.test/a', 'https://site.test/a'],
    [' localhost:8080 ', 'https://localhost:8080/'],
    ['//site.test', 'https://site.test/'],
    ['HTTP://site.test?a=http://b', 'http://site.test/?a=http://b'],
  ])('%j is %s', (typed, href) => expect(startUrl(typed).href).toBe(href));

  it.each(['', 'ftp://me:secret@site.test/', 'http://me:secret@', 'mailto:a', './file', 'a b', undefined])(
    '%j is refused',
    async (url) => {
      expect(await failure(get(url))).toMatchObject({
        code: 'INVALID_URL',
        message: expect.not.stringMatching('secret'),
      });
    },
  );

  it('with letters beyond ASCII is accepted however often it is read', () => {
    const hosts = new Set(Array.from({ length: 30_000 }, () => startUrl('https://münchen.test/').host));
    expect([...hosts]).toEqual(['xn--mnchen-3ya.test']);
  });

  it('belongs to one site with or without www and TLS', () => {
    const sites = ['http://www.a.test/', 'https://a.test:443/', 'http://a.test:81/'].map((url) => siteOf(new URL(url)));
    expect(sites).toEqual(['a.test', 'a.test', 'a.test:81']);
  });

  it('goes out as it is, less its fragment', async () => {
    const site = await serve({ '*': 'done' });
    for (const path of ['A//b/?z=1&a=%7e&', 'é ?', 'c#d']) await get(site.url + path);
    expect(site.hits.map((hit) => hit.path)).toEqual(['/A//b/?z=1&a=%7e&', '/%C3%A9%20?', '/c']);
  });
});

describe('a request', () => {
  it.each([
    { method: 'GET', body: 'a' },
    { body: 'a', form: { a: 1 } },
    { method: 'G T' },
    { headers: { a: 'b\r\nc: d' } },
    { signal: 'stop' },
    { onStatus: 1 },
  ])('with %j is not sent', async (options) => {
    const site = await serve({});
    expect([await codeOf(get(site.url, options)), site.load.connections]).toEqual(['INVALID_OPTIONS', 0]);
  });

  it('has headers as a browser spells them, in UTF-8, and none that is empty', async () => {
    const server = await rawServer((socket) => socket.end(DONE));
    await get(server.url, { http: '1.0', headers: { 'x-the-name': 'é', accept: '', host: 'other.test' } });
    expect(server.heads[0]).toMatch(
      /^GET \/ HTTP\/1\.0\r\nHost: other\.test\r\nUser-Agent: antcrawl\/.*X-The-Name: \xc3\xa9\r\n/s,
    );
    expect(server.heads[0]).not.toMatch(/Accept:|keep-alive/);
  });

  it('frames its body itself', async () => {
    const site = await serve({ '/': 'done' });
    const body = 'é'.repeat(200_000);
    await get(site.url, { method: 'put', body, headers: { 'content-length': '3', 'transfer-encoding': 'chunked' } });
    await get(site.url, { method: 'POST' });
    expect(site.hits.map((hit) => [hit.method, hit.headers['content-length'], hit.body.length])).toEqual([
      ['PUT', '400000', 200_000],
      ['POST', '0', 0],
    ]);
  });

  it.each([
    ['https://a.test/b?c', 'https://a.test/', 'https://a.test/b?c'],
    ['https://a.test/b?c', 'https://a.test.b.test/', 'https://a.test/'],
    ['https://a.test.b.test/c', 'https://a.test/', 'https://a.test.b.test/'],
    ['https://a.test/b?c', 'http://a.test/', ''],
  ])('from %s to %s has the referer %j', (referrer, url, referer) => {
    const hop = { url, method: 'GET', referrer, settings: parseOptions(requestOptions), cookies: { header() {} } };
    expect(toRequest(hop, new URL(url)).headers.referer).toBe(referer);
  });
});

describe('Expect: 100-continue', () => {
  const options = { body: 'a=1', expectContinue: true, continueTimeout: '1h' };

  it('sends the body once asked to, or when the wait is over', async () => {
    const site = await serve({ '/': ({ body }) => body });
    expect((await get(site.url, options)).text).toBe('a=1');
    site.server.on('checkContinue', (request, response) => site.server.emit('request', request, response));
    expect((await get(site.url, { ...options, continueTimeout: 10 })).text).toBe('a=1');
  });

  it('withholds the body after a refusal, and drops that connection', async () => {
    const server = await rawServer((socket) => socket.write('HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n'));
    const { fetch } = fetcher();
    await failure(fetch(server.url, options));
    await failure(fetch(server.url));
    expect([server.heads[0].endsWith('\r\n\r\n'), server.seen.connections]).toEqual([true, 2]);
  });

  it('does without it after a 417', async () => {
    const site = await serve({ '/': ({ body }) => body });
    site.server.on('checkContinue', (_request, response) => response.writeHead(417).end());
    expect((await get(site.url, options)).text).toBe('a=1');
  });
});

describe('credentials', () => {
  const sha = (...parts: string[]) => createHash('sha256').update(parts.join(':')).digest('hex');

  it('in a URL reach its site, and appear nowhere', async () => {
    const site = await serve({ '/': redirect('/in'), '/in': ({ headers }) => headers.authorization });
    const origin = site.origin.replace('//', '//me:p%40ss@');
    const page = await get(origin);
    expect([page.text, page.url, page.redirects]).toEqual([`Basic ${btoa('me:p@ss')}`, `${site.url}in`, [site.url]]);
    expect((await failure(get(`${origin}/missing`))).message).not.toContain('me:');
  });

  it('in a start URL count for the rest of its site, where that is trusted', () => {
    const send = withSiteLogins((hop) => hop.headers?.authorization, [toAsk(new URL('https://me:pw@a.test/'), {})]);
    const hops = [
      { url: 'https://www.a.test/b', trusted: true },
      { url: 'http://a.test/b', trusted: false },
      { url: 'https://b.test/', trusted: true },
    ];
    expect(hops.map(send)).toEqual([`Basic ${btoa('me:pw')}`, undefined, undefined]);
  });

  it('answer the strongest Digest challenge, which then serves later requests', async () => {
    const offers = [
      'Basic realm="b"',
      'Digest realm="r", nonce="m"',
      'Digest realm="r, s", nonce="n", algorithm=SHA-256, qop="auth"',
    ];
    const site = await serve({
      '*': ({ path, headers }) => {
        const [, cnonce, nc] = /cnonce="(\w+)".*nc=(\w+)/.exec(headers.authorization) ?? [];
        const right = sha(sha('mé:r, s:p:w'), 'n', nc, cnonce, 'auth', sha('GET', path));
        return headers.authorization.includes(right) ? nc : { status: 401, headers: { 'www-authenticate': offers } };
      },
    });
    const { fetch } = fetcher({ user: 'mé:p:w' });
    expect([(await fetch(`${site.url}a?b`)).text, (await fetch(site.url)).text]).toEqual(['00000001', '00000002']);
    expect((await failure(fetch(site.url, { user: 'me:wrong' }))).status).toBe(401);
    expect(site.hits).toHaveLength(5);
  });

  it('answer a Digest challenge without qop as RFC 2069 does', () => {
    const md5 = (text: string) => createHash('md5').update(text).digest('hex');
    const answer = DigestChallenge.from('Digest realm="r", nonce="n", opaque="o"').answer('a:b', {
      method: 'GET',
      path: '/',
    });
    const response = md5(`${md5('a:r:b')}:n:${md5('GET:/')}`);
    expect(answer).toBe(`Digest username="a", realm="r", nonce="n", uri="/", response="${response}", opaque="o"`);
  });
});

describe("the user's cookies", () => {
  it('yield to those that the site sets', async () => {
    const site = await serve({
      '/': redirect('/in', 302, { 'set-cookie': 'id=new' }),
      '/in': ({ headers }) => headers.cookie,
    });
    expect((await get(site.url, { cookie: 'id=old; b=2', headers: { cookie: 'a=1' } })).text).toBe('a=1; b=2; id=new');
  });

  it('from a cookies.txt may lack a name or tabs, but not a field', () => {
    const cookie = join(scratch(), 'cookies.txt');
    const read = (text: string) => {
      writeFileSync(cookie, text);
      return requestOptions.cookie.kind.parse(cookie, 'flag').map(({ name, value }) => [name, value]);
    };
    expect(read('a.test\tFALSE\t/\tFALSE\t\t\tx y\na.test  FALSE  /  FALSE  0  id  7')).toEqual([
      ['', 'x y'],
      ['id', '7'],
    ]);
    expect(() => read('#\na.test\tFALSE\t/\tFALSE\t1 999\tid\t7')).toThrow('line 2');
  });

  it('from a cookies.txt go where and while they apply', async () => {
    const site = await serve({ '*': ({ headers }) => headers.cookie });
    const cookie = join(scratch(), 'cookies.txt');
    const lines = [
      '.site.test TRUE / FALSE 0 wide 1',
      '#HttpOnly_www.site.test FALSE /a FALSE 99999999999 exact two words',
      'www.site.test FALSE / FALSE 0 empty ',
      'site.test FALSE / FALSE 0 parent 1',
      'www.site.test FALSE /ab FALSE 0 path 1',
      'www.site.test FALSE / TRUE 0 secure 1',
      'www.site.test FALSE / FALSE 1 expired 1',
    ];
    writeFileSync(cookie, lines.map((line) => line.replace(/ (?!words)/g, '\t')).join('\r\n'));
    const page = await get(`http://www.site.test:${site.port}/a/b`, { cookie, resolve: `*:${site.port}:127.0.0.1` });
    expect(page.text).toBe('wide=1; exact=two words; empty=');
  });
});
