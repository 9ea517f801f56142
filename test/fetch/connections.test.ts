import { describe, expect, it, vi } from 'vitest';
import { isPrivateAddress } from '../../src/fetch/connect/private-address.ts';
import { redirect, serve, upTo } from '../support/site.ts';
import { codeOf, failure, fetcher, get, rawServer } from './support.ts';

const DONE = 'HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 4\r\n\r\ndone';

describe('a connection', () => {
  it('carries pages, redirects, errors and small unwanted bodies one after another', async () => {
    const site = await serve({ '/': { ...redirect('/b'), body: 'moved' }, '/b': 'done' });
    const { fetch } = fetcher();
    await fetch(site.url);
    await failure(fetch(`${site.url}missing`));
    await failure(fetch(site.url, { types: 'image/*' }));
    expect((await fetch(site.url)).timings).toMatchObject({ dnsMs: 0, connectMs: 0 });
    expect(site.load.connections).toBe(1);
  });

  it.each([
    ['closes', (socket) => socket.end()],
    ['resets', (socket) => socket.resetAndDestroy()],
    ['times out', (socket) => socket.end('HTTP/1.1 408 Timeout\r\nConnection: close\r\n\r\n')],
    ['sends the tail of the last body', (socket) => socket.write(`<!-- generated in 0.2 s -->${DONE}`)],
  ])('that %s on its second use costs no retry', async (_name, misbehave) => {
    const server = await rawServer((socket, _head, n) => (n === 1 ? socket.write(DONE) : misbehave(socket)));
    const { fetch } = fetcher();
    for (const _ of upTo(3)) expect(await fetch(server.url)).toMatchObject({ text: 'done', attempts: 1 });
  });

  it('that may be stale is not used for a POST', async () => {
    const server = await rawServer((socket, _head, n) => (n === 1 ? socket.write(DONE) : socket.end()));
    const { fetch } = fetcher({ body: 'a' });
    for (const _ of upTo(3)) await fetch(server.url);
    expect(server.heads).toHaveLength(3);
  });

  it.each([
    ['more than was declared', DONE + DONE.replace('done', 'evil')],
    ['Connection: close', DONE.replace('\r\n', '\r\nConnection: Close\r\n')],
    ['HTTP/1.0', DONE.replace('1.1', '1.0')],
  ])('is not used again after %s', async (_name, response) => {
    const server = await rawServer((socket) => socket.write(response));
    const { fetch } = fetcher();
    for (const _ of upTo(2)) expect((await fetch(server.url)).text).toBe('done');
    expect(server.seen.connections).toBe(2);
  });

  it('goes to the next address where one refuses', async () => {
    const site = await serve({ '/': 'done' });
    const url = `http://site.test:${site.port}/`;
    expect((await get(url, { resolve: `site.test:${site.port}:127.0.0.3,127.0.0.1` })).text).toBe('done');
    expect(await failure(get(url, { resolve: `site.test:${site.port}:127.0.0.3` }))).toMatchObject({
      code: 'CONNECTION',
      sent: false,
    });
  });

  it('is closed when too many are idle', async () => {
    const server = await rawServer((socket) => socket.write(DONE));
    const { fetch } = fetcher({ resolve: `*:${server.port}:127.0.0.1` });
    for (const index of upTo(300)) await fetch(`http://host${index}.test:${server.port}/`);
    await vi.waitFor(() => expect(server.open.size).toBe(256), 10_000);
  });
});

describe('the private-address guard', () => {
  const PRIVATE = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 198.18.0.1 224.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%lo fec0::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::7f00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1`;
  const PUBLIC = '1.2.3.4 172.32.0.1 100.128.0.1 2a00::1 ::ffff:1.2.3.4 64:ff9b::102:304 2002:102:304::';

  it('tells addresses apart', () => {
    expect(PRIVATE.split(/\s+/).filter((address) => !isPrivateAddress(address))).toEqual([]);
    expect(PUBLIC.split(' ').filter(isPrivateAddress)).toEqual([]);
  });

  it.each(['127.0.0.1', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]', 'localhost', 'a.localhost', 'inner.test'])(
    'stops a redirect to %s, unless allowed',
    async (host) => {
      const inner = await serve({ '/': 'inner' });
      const site = await serve({ '/': redirect(`http://${host}:${inner.port}/`) }, '127.0.0.2');
      const resolve = `inner.test:${inner.port}:127.0.0.1`;
      const error = await failure(get(site.url, { resolve, retries: 2 }));
      expect([error.code, error.sent, inner.load.connections]).toEqual(['PRIVATE_ADDRESS', false, 0]);
      expect(error.message).toContain('--allow-private');
      expect((await get(site.url, { resolve, allowPrivate: true })).text).toBe('inner');
    },
  );

  it('holds although a connection to the address is open', async () => {
    const inner = await serve({ '/': 'inner' });
    const site = await serve({ '/': redirect(inner.url) }, '127.0.0.2');
    const { fetch } = fetcher();
    await fetch(inner.url);
    expect(await codeOf(fetch(site.url))).toBe('PRIVATE_ADDRESS');
  });
});
