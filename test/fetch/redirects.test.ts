import { expect, it } from 'vitest';
import { redirect, serve } from '../support/site.ts';
import { codeOf, failure, flood, get, rawServer, secureServer } from './support.ts';

const SECRETS = { user: 'me:secret', cookie: 'id=secret', headers: { 'x-key': 'secret' }, allowPrivate: true };

it.each([
  [301, 'POST', 'GET'],
  [302, 'POST', 'GET'],
  [302, 'PUT', 'PUT'],
  [303, 'PUT', 'GET'],
  [307, 'POST', 'POST'],
  [308, 'POST', 'POST'],
])('after a %i, a %s is a %s', async (status, method, next) => {
  const site = await serve({ '/': redirect('/b#c', status), '/b': 'done' });
  const page = await get(site.url, { method, body: '{}', headers: { 'content-type': 'application/json' } });
  const { body, headers } = site.hits[1];
  expect([page.url, page.redirects, page.attempts]).toEqual([`${site.url}b`, [site.url], 1]);
  expect([site.hits[1].method, body, headers['content-type']]).toEqual(
    next === 'GET' ? [next, '', undefined] : [next, '{}', 'application/json'],
  );
});

it('follows as many as allowed, and with 0 returns the first', async () => {
  const site = await serve({ '/': { ...redirect('/b'), body: 'moved' }, '/b': redirect('/c'), '/c': 'done' });
  expect((await get(site.url, { maxRedirects: 2 })).text).toBe('done');
  expect(await codeOf(get(site.url, { maxRedirects: 1 }))).toBe('TOO_MANY_REDIRECTS');
  expect(await get(site.url, { maxRedirects: 0 })).toMatchObject({ status: 302, text: 'moved' });
});

it('shows the body of a redirect that leads nowhere, and refuses other schemes', async () => {
  const site = await serve({ '/': { status: 302, body: 'here' }, '/file': redirect('file:///etc/hostname') });
  expect((await get(site.url)).text).toBe('here');
  expect(await failure(get(`${site.url}file`))).toMatchObject({ code: 'INVALID_URL', status: 302 });
});

it('escapes the bytes of a location, in whatever encoding', async () => {
  const site = await serve({ '*': 'done' });
  const server = await rawServer((socket) =>
    socket.end(`HTTP/1.1 302\r\nLocation: ${site.url}\xc3\xa0/\xd6\xd0?%41\r\n\r\n`, 'latin1'),
  );
  expect((await get(server.url, { allowPrivate: true })).url).toBe(`${site.url}%C3%A0/%D6%D0?%41`);
});

it.each([
  ['is cut', (socket) => socket.end('Content-Length: 99\r\n\r\nabc')],
  ['stalls', (socket) => socket.write('Content-Length: 99\r\n\r\nabc')],
  ['never ends', (socket) => socket.write('\r\n', () => flood(socket, 'a'.repeat(999)))],
  ['is broken gzip', (socket) => socket.end('Content-Encoding: gzip\r\n\r\nabc')],
])('follows a redirect whose body %s', async (_name, finish) => {
  const { url } = await rawServer((socket, head) => {
    if (head.startsWith('GET /b')) return socket.end('HTTP/1.1 200 OK\r\n\r\ndone');
    socket.write('HTTP/1.1 301 Moved\r\nLocation: /b\r\n');
    finish(socket);
  });
  expect((await get(url, { idleTimeout: '1h', timeout: '1h' })).text).toBe('done');
});

it('keeps secrets from another site, and has them again on return', async () => {
  const other = await serve({ '/': () => redirect(`${site.url}back`) }, '127.0.0.2');
  const site = await serve({ '/': redirect(other.url), '/back': ({ headers }) => headers['x-key'] ?? 'none' });
  expect((await get(site.url, SECRETS)).text).toBe('secret');
  await get(site.url.replace('//', '//me:secret@'), { allowPrivate: true });
  for (const { headers } of other.hits) expect(JSON.stringify(headers)).not.toMatch(/secret|authorization/);
  expect(other.hits).toHaveLength(2);
});

it('keeps secrets from http after https', async () => {
  const plain = await serve({ '/': ({ headers }) => JSON.stringify(headers) });
  const { url, cacert } = await secureServer((_request, response) =>
    response.writeHead(302, { location: plain.url }).end(),
  );
  expect((await get(url, { ...SECRETS, cacert })).text).not.toMatch(/secret|authorization/);
});
