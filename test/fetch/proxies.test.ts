import { createServer } from 'node:net';
import { inspect } from 'node:util';
import { describe, expect, it, vi } from 'vitest';
import { environmentProxy } from '../../src/fetch/connect/proxy-environment.ts';
import { certificate } from '../support/certificate.ts';
import { httpProxy, socksProxy } from '../support/proxies.ts';
import { listen, redirect, serve, upTo } from '../support/site.ts';
import { codeOf, deadPort, failure, fetcher, get, secureServer } from './support.ts';

const echo = (request, response) => response.end(JSON.stringify(request.headers));

async function bothSites() {
  const plain = await serve({ '*': ({ headers }) => JSON.stringify(headers) });
  const secure = await secureServer(echo);
  return { plain, secure, urls: [`http://site.test:${plain.port}/`, `https://site.test:${secure.port}/`] };
}

describe('a proxy', () => {
  it.each(['http', 'https'])('over %s forwards http and tunnels https, and alone gets its password', async (scheme) => {
    const { urls, secure } = await bothSites();
    const identity = certificate('proxy.test');
    const proxy = await httpProxy(scheme === 'https' ? identity : undefined);
    const options = { proxy: proxy.url.replace('//', '//me:p%40w@'), cacert: secure.cacert + identity.cert };
    for (const url of urls) expect((await get(url, options)).text).not.toMatch(/proxy-/);
    expect((await get(urls[1], { ...options, http: '1.1' })).httpVersion).toBe('1.1');
    expect(proxy.asked.map(({ url }) => url)).toEqual([
      urls[0],
      `site.test:${secure.port}`,
      `site.test:${secure.port}`,
    ]);
    for (const { headers } of proxy.asked) expect(headers['proxy-authorization']).toBe(`Basic ${btoa('me:p@w')}`);
  });

  it('over SOCKS5 carries both, and looks the names up', async () => {
    const { urls, secure } = await bothSites();
    const proxy = await socksProxy('me:p@w');
    for (const url of urls) await get(url, { proxy: `socks5://me:p%40w@${proxy.address}`, cacert: secure.cacert });
    expect(proxy.hosts).toEqual(['site.test', 'site.test']);
  });

  it('that fails is named, without its password and without a direct request', async () => {
    const { plain, secure } = await bothSites();
    const refusing = await httpProxy();
    refusing.state.refusal = 407;
    const dead = `127.0.0.1:${(await deadPort()).port}`;
    const socks = (await socksProxy('me:other')).address;
    for (const proxy of [refusing.url, `http://${dead}`, `https://${dead}`, `socks5://${dead}`, `socks5://${socks}`]) {
      for (const { url } of [plain, secure]) {
        const error = await failure(get(url, { proxy: proxy.replace('//', '//me:secret@') }));
        expect([error.code, error.message]).toEqual(['PROXY', expect.stringContaining(proxy)]);
        expect(inspect(error, { depth: 9 })).not.toContain('secret');
      }
    }
    expect([plain.load.connections, secure.seen.connections]).toEqual([0, 0]);
  });

  it('is not asked for an evidently private address that the user did not name', async () => {
    const site = await serve({ '/a': redirect('http://127.0.0.2:1/'), '/b': redirect('http://localhost:1/') });
    const proxy = await httpProxy();
    for (const path of 'ab') expect(await codeOf(get(site.url + path, { proxy: proxy.url }))).toBe('PRIVATE_ADDRESS');
    expect(proxy.asked).toHaveLength(2);
  });
});

describe('a pool', () => {
  it('takes turns', async () => {
    const site = await serve({ '/': 'done' });
    const proxies = [await httpProxy(), await httpProxy(), await httpProxy()];
    const { fetch } = fetcher();
    for (const _ of upTo(6)) await fetch(site.url, { proxy: proxies.map(({ url }) => url) });
    expect(proxies.map(({ asked }) => asked.length)).toEqual([2, 2, 2]);
  });

  it.each([0, 1])('passes over every kind of bad proxy at no cost to retries (TLS: %i)', async (index) => {
    const { urls, secure } = await bothSites();
    const [unpaid, broken, good] = [await httpProxy(), await httpProxy(), await httpProxy()];
    unpaid.state.refusal = 401;
    broken.state.refusal = 502;
    const mute = `http://127.0.0.1:${await listen(createServer())}`;
    const proxy = [(await deadPort()).url, unpaid.url, broken.url, mute, good.url];
    const { fetch } = fetcher({ proxy, cacert: secure.cacert, connectTimeout: '1s', idleTimeout: '1s' });
    expect((await fetch(urls[index])).attempts).toBe(1);
  });

  it('rests a proxy that fails, and tries it again later', async () => {
    const site = await serve({ '/': 'done' });
    const [flaky, good] = [await httpProxy(), await httpProxy()];
    const { fetch } = fetcher({ proxy: [flaky.url, good.url] });
    const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
    flaky.state.refusal = 407;
    for (const _ of upTo(10)) await fetch(site.url);
    expect(flaky.asked).toHaveLength(1);
    flaky.state.refusal = 0;
    now.mockReturnValue(performance.now() + 5000);
    for (const _ of upTo(10)) await fetch(site.url);
    now.mockRestore();
    expect(flaky.asked).toHaveLength(6);
  });

  it("does not try every proxy for a site's own fault, nor repeat a POST", async () => {
    const site = await serve({ '/': 'done', '/down': { status: 502 } });
    const proxies = await Promise.all(upTo(5).map(() => httpProxy()));
    const { fetch } = fetcher({ proxy: proxies.map(({ url }) => url) });
    for (const _ of proxies) await fetch(site.url);
    expect([await codeOf(fetch(`${site.url}down`)), site.count('/down')]).toEqual(['HTTP_STATUS', 2]);
    expect([await codeOf(fetch(`${site.url}down`, { body: 'a' })), site.count('/down')]).toEqual(['HTTP_STATUS', 3]);
  });
});

describe('the environment', () => {
  it('names a proxy for each scheme, in lower case first', () => {
    const proxyOf = environmentProxy({
      http_proxy: 'a.test:1',
      HTTP_PROXY: 'b.test:1',
      HTTPS_PROXY: 'ftp://secret@c.test',
    });
    expect(proxyOf(new URL('http://site.test'))).toEqual(['http://a.test:1/']);
    expect(() => proxyOf(new URL('https://site.test'))).toThrow(/^HTTPS_PROXY: (?!.*secret)/);
  });

  it.each([
    ['*', 'a.test', true],
    ['b.test, A.test', 'www.a.test', true],
    ['.a.test', 'a.test', true],
    ['*.a.test', 'www.a.test', true],
    ['a.test', 'aa.test', false],
    ['a.test:80', 'a.test', true],
    ['a.test:81', 'a.test', false],
    ['10.0.0.0/8', '10.1.2.3', true],
    ['10.0.0.0/8', '11.1.2.3', false],
    ['2.3', '10.1.2.3', false],
    ['::1', '[::1]', true],
    ['[::1]:81', '[::1]:81', true],
  ])('with NO_PROXY=%s exempts %s: %s', (NO_PROXY, host, isExempt) => {
    expect(environmentProxy({ HTTP_PROXY: 'proxy.test:1', NO_PROXY })(new URL(`http://${host}`))).toHaveLength(
      isExempt ? 0 : 1,
    );
  });
});
