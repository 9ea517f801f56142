import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { CookieJar } from '../../src/fetch/auth/cookie-jar.ts';
import { Tab } from '../../src/render/tab.ts';
import { lacks } from '../support/programs.ts';
import { type Hit, redirect, serve } from '../support/site.ts';
import { app, json, openRendering, script } from './support.ts';

const { render, close } = openRendering();
afterAll(close);

describe.skipIf(lacks('chromium'))('settling', () => {
  const cases = Object.entries({
    'chained requests': `await get('/slow'); show(await get('/done'))`,
    'a short timer on a page that has text': `show('early'); setTimeout(() => show('done'), 400)`,
    'a countdown': `let left = 8; const id = setInterval(() => --left || (clearInterval(id), show('done')), 30)`,
    'a module that imports another': `show('early'); show((await import('/module.js')).default)`,
    'a synchronous request': `const x = new XMLHttpRequest(); x.open('GET', '/done', false); x.send(); show(x.responseText)`,
    'a redirected request': `show(await get('/moved'))`,
    'a POST': `show(await get('/echo', { method: 'POST', body: new Blob(['do', 'ne']) }))`,
    'a worker': `show('early'); new Worker('/worker.js').onmessage = ({ data }) => show(data)`,
    'a frame': `onmessage = ({ data }) => show(data); root.innerHTML = 'early<iframe sandbox="allow-scripts" src="/frame"></iframe>'`,
    dialogs: `alert(1); confirm(2); prompt(3); onbeforeunload = () => 'stay'; show('done')`,
    polling: `show('done'); setInterval(() => get('/done?_=' + Date.now()), 20)`,
    'polling without a pause': `show('done'); for (;;) await get('/done')`,
    'a clock and an animation': `show('done'); setInterval(() => { root.textContent = Date.now() }, 10);
      (function spin() { root.style.opacity = Math.random(); requestAnimationFrame(spin) })()`,
    'an event stream and a long timer': `show('done'); new EventSource('/never'); setTimeout(() => show('late'), 60000)`,
    'a reload on a timer': `show('done'); setTimeout(() => location.reload(), 10)`,
    'a move to about:blank': `show('done'); setTimeout(() => location.href = 'about:blank', 10)`,
    'going back, printing and closing': `show('done'); history.back(); print(); close()`,
    'a database': `indexedDB.open('a').onsuccess = () => show('done')`,
    'a script that throws': `show('done'); window.setTimeout = window.Promise = null; throw new Error('broken')`,
  });

  it.each(cases)('copes with %s', async (_, code) => {
    const site = await serve({
      '/': app(code),
      '/slow': { body: 'slow', delayMs: 200 },
      '/moved': redirect('/done'),
      '/echo': ({ body }: Hit) => body,
      '/module.js': script(`export { default } from '/inner.js'`),
      '/inner.js': { ...script(`export default 'done'`), delayMs: 100 },
      '/worker.js': script(`fetch('/done').then((response) => response.text()).then(postMessage)`),
      '/frame': '<script src="/frame.js"></script>',
      '/frame.js': script(`parent.postMessage('done', '*')`),
      '/never': () => undefined,
      '*': 'done',
    });
    expect((await render(site.url)).title).toBe('done');
  });

  it('waits for a selector beyond the timers that it awaits by itself, and not for a long poll', async () => {
    const code = `show('early'); get('/never'); setTimeout(() => show('<b>done</b>'), 3100)`;
    const site = await serve({ '/': app(code), '/never': () => undefined });
    expect((await render(site.url, { waitFor: 'b:contains(done)' })).$('b').text()).toBe('done');
  });

  it('lets a request pass a long poll', async () => {
    const site = await serve({
      '/': app(`get('/never'); show('<b>' + await get('/api'))`),
      '/never': () => undefined,
      '/api': 'done',
    });
    expect((await render(site.url, { waitFor: 'b' })).$('b').text()).toBe('done');
  });

  it('fails a selector that never matches, and an endless script, while a neighbour renders', async () => {
    const site = await serve({ '/': app(`show('done')`), '/endless': app('for (;;);') });
    const results = await Promise.allSettled([
      render(site.url, { waitFor: '.price', timeout: '2s' }),
      render(`${site.url}endless`, { timeout: '2s' }),
      render(site.url),
    ]);
    expect(results).toMatchObject([
      { reason: { code: 'TIMEOUT', message: expect.stringContaining('.price') } },
      { reason: { code: 'TIMEOUT' } },
      { value: { title: 'done' } },
    ]);
  });
});

describe.skipIf(lacks('chromium'))('the reply', () => {
  it('holds open shadow roots as they are displayed', async () => {
    const code = `root.innerHTML = '<i slot=a>light</i>';
      root.attachShadow({ mode: 'open' }).innerHTML = '<h1>shadow <slot name=a></slot><slot>fallback</slot></h1>'`;
    const site = await serve({ '/': app(code) });
    const page = await render(site.url);
    expect(page.$('#root h1').html()).toBe('shadow <i slot="a">light</i>fallback');
    expect(page.text).toMatch(/^<!DOCTYPE html><html>/);
  });

  it.each([
    ['<meta charset=gbk>', {}],
    ['<meta charset=utf-8>', { encoding: 'gbk' }],
  ])('reads a legacy charset from %s with %j', async (meta, options) => {
    const body = Buffer.from(app(`show('\xd6\xd0' + await get('/more'))`, meta), 'latin1');
    const site = await serve({ '/': { headers: { 'content-type': 'text/html' }, body }, '/more': '文🐜' });
    expect((await render(site.url, options)).title).toBe('中文🐜');
  });

  it('is HTML for a page of XHTML', async () => {
    const body = `<html xmlns="http://www.w3.org/1999/xhtml"><head><script src="/a.js"/><title>a</title></head><body/></html>`;
    const headers = { 'content-type': 'application/xhtml+xml' };
    const site = await serve({ '/': { headers, body }, '/a.js': script(`onload = () => { document.title = 'done' }`) });
    expect((await render(site.url)).title).toBe('done');
  });

  it('keeps relative links right after pushState', async () => {
    const site = await serve({ '/': app(`history.pushState(0, '', '/shop/'); show('<a href="ants">ants</a>')`) });
    expect((await render(site.url)).links).toEqual([`${site.url}shop/ants`]);
  });

  it('is refused beyond the size limit', async () => {
    const site = await serve({ '/': app(`show('x'.repeat(5000))`) });
    await expect(render(site.url, { maxSize: '4kb' })).rejects.toMatchObject({ code: 'TOO_LARGE' });
  });

  it('is a redirect where a script leaves the page', async () => {
    const site = await serve({ '/': app(`location.replace('/next#top')`) });
    expect(await render(site.url)).toMatchObject({ status: 303, headers: { location: `${site.url}next` } });
    expect(site.paths()).toEqual(['/']);
  });

  it.each([
    [429, `show('early')`],
    [503, ''],
  ])("is the %i of the page's own API", async (status, first) => {
    const code = `${first}; show((await (await fetch('/api')).json()).name)`;
    const site = await serve({ '/': app(code), '/api': { status, headers: { 'retry-after': '7' } } });
    expect(await render(site.url)).toMatchObject({ status, headers: { 'retry-after': '7' } });
  });

  it('is left alone for an error page, another type and a page that forbids scripts', async () => {
    const body = app(`show('ran')`);
    const site = await serve({
      '/gone': { status: 404, body },
      '/data': json(body),
      '/': { body, headers: { 'content-security-policy': 'sandbox' } },
    });
    expect((await render(site.url)).text).toBe(body);
    expect((await render(`${site.url}gone`)).text).toBe(body);
    expect((await render(`${site.url}data`)).json()).toBe(body);
  });
});

describe.skipIf(lacks('chromium'))("a page's requests", () => {
  it("share the crawl's cookies in both directions", async () => {
    const code = `const seen = document.cookie; document.cookie = 'own=4'; document.cookie = 'old=; max-age=0';
      await get('/api'); document.cookie = 'last=6'; show(seen + ' | ' + document.cookie)`;
    const site = await serve({
      '/': { body: app(code), headers: { 'set-cookie': ['page=2', 'secret=3; HttpOnly'] } },
      '/api': { headers: { 'set-cookie': 'api=5' } },
    });
    const cookies = new CookieJar();
    cookies.accept(site.url, ['old=0']);
    const page = await render(site.url, { cookie: 'user=1', userAgent: 'ant/1' }, { cookies });
    const sorted = (header = '') => header.split('; ').sort().join(' ');
    expect(page.title?.split(' | ').map(sorted)).toEqual(['old=0 page=2 user=1', 'api=5 last=6 own=4 page=2 user=1']);
    expect(sorted(site.hits[1].headers.cookie)).toBe('own=4 page=2 secret=3 user=1');
    expect(site.hits[1].headers).toMatchObject({ 'user-agent': 'ant/1', referer: site.url });
    expect(sorted(cookies.header(site.url))).toBe('api=5 last=6 own=4 page=2 secret=3');
  });

  it('carry an earlier HttpOnly cookie, which scripts can neither read nor replace', async () => {
    const code = `document.cookie = 'session=forged; path=/'; await get('/api'); show(document.cookie)`;
    const site = await serve({ '/': app(code), '/api': 'a' });
    const cookies = new CookieJar();
    cookies.load(new CookieJar().accept(site.url, ['session=1; HttpOnly', 'theme=dark']));
    expect((await render(site.url, {}, { cookies })).title).toBe('theme=dark');
    expect(site.hits[1].headers.cookie).toBe('session=1; theme=dark');
    expect(cookies.header(site.url, 'httpOnly')).toBe('session=1');
  });

  it('meet nothing that an earlier page left in the tab', async () => {
    const code = `show('[' + [document.cookie, localStorage.a, sessionStorage.a, name].join('') + ']');
      document.cookie = localStorage.a = sessionStorage.a = name = 'a=1'`;
    const site = await serve({ '/': app(code) });
    for (const _ of [1, 2, 3]) expect((await render(site.url)).title).toBe('[]');
  });

  it('are made from a tab that has shown an earlier page of the site', async () => {
    const open = vi.spyOn(Tab, 'open');
    onTestFinished(() => open.mockRestore());
    const site = await serve({ '/': app(`show('done')`) });
    for (const _ of [1, 2, 3]) await render(site.url);
    expect(open.mock.calls.length).toBeLessThan(3);
  });

  it('fetch a script once for many pages, unless it forbids that', async () => {
    const site = await serve({
      '/': app('show(a + b)', '<script src=/a.js></script><script src=/b.js></script>'),
      '/a.js': script('a = 1'),
      '/b.js': ({ n }: Hit) => script(`b = ${n}`, { 'cache-control': 'no-store' }),
    });
    expect([(await render(site.url)).title, (await render(site.url)).title]).toEqual(['2', '3']);
    expect(site.count('/a.js')).toBe(1);
  });

  it("go to another site with its preflight, and without the user's secrets", async () => {
    const allow = { 'access-control-allow-origin': '*', 'access-control-allow-headers': 'x-app' };
    const other = await serve(
      {
        '/': ({ method }: Hit) => (method === 'GET' ? redirect('/to', 307, allow) : { headers: allow }),
        '/to': { body: 'done', headers: allow },
      },
      '127.0.0.2',
    );
    const site = await serve({ '/': app(`show(await get('${other.url}', { headers: { 'x-app': '1' } }))`) });
    const options = { allowPrivate: true, user: 'a:b', cookie: 'id=1', headers: { 'x-key': 'k' } };
    expect((await render(site.url, options)).title).toBe('done');
    expect(other.hits.map(({ method }) => method)).toEqual(['OPTIONS', 'GET', 'OPTIONS', 'GET']);
    for (const { headers } of other.hits) expect(Object.keys(headers).join()).not.toMatch(/authorization|cookie|x-key/);
  });

  it('load no images, media, fonts, icons, beacons or prefetches', async () => {
    const markup = `<link rel=icon href=/icon.png><link rel=prefetch href=/next><link rel=manifest href=/manifest>
      <style>@font-face { font-family: f; src: url(/font) } * { font-family: f; background: url(/back) }</style>
      <img src=/image onerror="src = '/placeholder'"><video autoplay src=/video poster=/poster></video>`;
    const site = await serve({ '/': app(`navigator.sendBeacon('/beacon'); show('done')`, markup) });
    expect((await render(site.url)).$('img').attr('src')).toBe('/image');
    expect(site.paths()).toEqual(['/']);
  });

  it('reach a private address by no road', async () => {
    const inner = await serve({ '*': 'inner' }, '127.0.0.2');
    const udp = createSocket('udp4').bind(0, '127.0.0.2');
    onTestFinished(() => void udp.close());
    await once(udp, 'listening');
    let datagrams = 0;
    udp.on('message', () => datagrams++);
    const [tcp, stun] = [`127.0.0.2:${inner.port}`, `127.0.0.2:${udp.address().port}`];
    const markup = `<link rel=preconnect href=${inner.url}><link rel=prefetch href=${inner.url}>
      <script src=${inner.url}></script><iframe src=${inner.url}></iframe><object data=${inner.url}></object>
      <script type=speculationrules>{ "prerender": [{ "urls": ["${inner.url}", "/next"] }] }</script>`;
    const code = `
      const iceServers = [{ urls: 'stun:${stun}' }, { urls: 'turn:${tcp}?transport=tcp', username: 'a', credential: 'b' }];
      const peer = new RTCPeerConnection({ iceServers });
      peer.createDataChannel('a');
      await peer.setLocalDescription();
      open('${inner.url}');
      navigator.sendBeacon('${inner.url}');
      navigator.serviceWorker.register('/service.js');
      new SharedWorker('/worker.js');
      new Worker('/worker.js');
      await Promise.allSettled([get('${inner.url}'), get('/moved'), new WebTransport('https://${stun}/').ready,
        new Promise((resolve) => { new WebSocket('ws://${tcp}/').onclose = resolve })]);
      setTimeout(() => show('<b>done</b>'), 300)`;
    const site = await serve({
      '/': app(code, markup),
      '/moved': redirect(inner.url),
      '/worker.js': script(`new WebSocket('ws://${tcp}/'); fetch('${inner.url}').catch(() => postMessage(0))`),
    });
    await render(site.url, { waitFor: 'b' });
    expect([inner.load.connections, datagrams, site.count('/next'), site.count('/service.js')]).toEqual([0, 0, 0, 0]);
  });
});
