import { createSocket } from 'node:dgram';
import dns from 'node:dns';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { Dns } from '../../src/fetch/connect/dns.ts';
import { redirect, serve, upTo } from '../support/site.ts';
import { codeOf, failure, fetcher, get } from './support.ts';

const A = 1;

/** A name server on loopback. Names that begin with `missing` do not exist, `mute` get no answer, the rest are 127.0.0.1. */
let names: { asked: string[]; holdUntil: number; ignoresAaaa: boolean };

beforeEach(async () => {
  const state = { asked: [], holdUntil: 0, ignoresAaaa: false };
  const held: (() => void)[] = [];
  const socket = createSocket('udp4').on('message', (query, { port, address }) => {
    const end = query.indexOf(0, 12) + 5;
    const name = query.toString('latin1', 13, 13 + query[12]).toLowerCase();
    const isA = query.readUInt16BE(end - 4) === A;
    if (isA) state.asked.push(name);
    if (name === 'mute' || (!isA && state.ignoresAaaa)) return;
    const exists = !name.startsWith('missing');
    const record = isA && exists ? [0xc0, 12, 0, A, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1] : [];
    const header = [query[0], query[1], 0x81, exists ? 0x80 : 0x83, 0, 1, 0, record.length ? 1 : 0, 0, 0, 0, 0];
    held.push(() => socket.send(Buffer.from([...header, ...query.subarray(12, end), ...record]), port, address));
    if (state.asked.length >= state.holdUntil) for (const answer of held.splice(0)) answer();
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  names = state;
  vi.spyOn(dns, 'getServers').mockReturnValue([`127.0.0.1:${socket.address().port}`]);
  vi.spyOn(dns.promises, 'lookup').mockImplementation(async (host) => {
    if (/intranet/.test(host)) return [{ address: '127.0.0.1', family: 4 }];
    throw Object.assign(new Error('not found'), { code: 'ENOTFOUND', syscall: 'getaddrinfo' });
  });
  onTestFinished(() => {
    socket.close();
    vi.restoreAllMocks();
  });
});

it('asks for many names at once, and for each only once', async () => {
  const site = await serve({ '/': { body: 'done', headers: { connection: 'close' } } });
  const { fetch } = fetcher();
  names.holdUntil = 40;
  for (const _ of upTo(2))
    await Promise.all(upTo(80).map((index) => fetch(`http://host${index % 40}.test:${site.port}/`)));
  expect([new Set(names.asked).size, site.hits.length]).toEqual([40, 160]);
  const askedBefore = names.asked.length;
  await fetch(`http://host1.test:${site.port}/`);
  expect(names.asked).toHaveLength(askedBefore);
  expect(dns.promises.lookup).not.toHaveBeenCalled();
});

it('does not wait for a family that is never answered', async () => {
  names.ignoresAaaa = true;
  const site = await serve({ '/': 'done' });
  expect((await get(`http://site.test:${site.port}/`)).text).toBe('done');
});

it('names a host that does not exist, and does not remember that', async () => {
  const { fetch } = fetcher();
  for (const _ of upTo(2))
    expect(await failure(fetch('http://missing.test/'))).toMatchObject({ code: 'DNS', sent: false });
  expect(names.asked).toEqual(['missing', 'missing']);
});

it('leaves to the system what name servers do not know', async () => {
  const site = await serve({ '/': 'done' });
  for (const host of ['intranet', 'missing.intranet'])
    expect((await get(`http://${host}:${site.port}/`)).text).toBe('done');
  expect(names.asked).toEqual(['missing']);
});

it('counts a look-up towards connectTimeout', async () => {
  expect(await codeOf(get('http://mute.test/', { connectTimeout: 50 }))).toBe('CONNECT_TIMEOUT');
});

it.skipIf(process.platform === 'win32')('reads the hosts file first', async () => {
  const [, address, name] = /^([\d.]+)\s+(\S+)/m.exec(readFileSync('/etc/hosts', 'utf8'));
  expect(await new Dns().lookup(name.toLowerCase())).toContain(address);
  expect([names.asked, dns.promises.lookup.mock.calls]).toEqual([[], []]);
});

it('guards the address that a name leads to', async () => {
  const inner = await serve({ '/': 'inner' });
  const site = await serve({ '/': redirect(`http://harmless.test:${inner.port}/`) });
  expect([await codeOf(get(site.url)), inner.load.connections]).toEqual(['PRIVATE_ADDRESS', 0]);
});
