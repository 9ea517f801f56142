import { expect, it } from 'vitest';
import { backoffMs, retryAfterMs } from '../../src/fetch/next-step.ts';
import { redirect, serve } from '../support/site.ts';
import { failure, get, rawServer, secureServer } from './support.ts';

it.each([
  [500, {}, 3],
  [408, {}, 3],
  [429, {}, 3],
  [404, {}, 1],
  [404, { retryStatus: 404 }, 3],
  [202, { retryStatus: [202] }, 3],
  [500, { method: 'DELETE' }, 3],
  [503, { body: 'a' }, 1],
  [429, { body: 'a' }, 3],
  [500, { body: 'a', retryUnsafe: true }, 3],
])('status %i with %j is asked %i times', async (status, options, times) => {
  const site = await serve({ '/': { status } });
  expect(await failure(get(site.url, { retries: 2, ...options }))).toMatchObject({ code: 'HTTP_STATUS', status });
  expect(site.hits).toHaveLength(times);
});

it('retries a POST that was never sent, and not one that was', async () => {
  const secure = await secureServer(() => {});
  secure.server.prependListener('connection', (socket) => setImmediate(() => socket.resetAndDestroy()));
  const attempts: number[] = [];
  const onStatus = (status, { attempt }) => status === 'running' && attempts.push(attempt);
  expect(await failure(get(secure.url, { body: 'a', retries: 1, onStatus }))).toMatchObject({ sent: false });
  const server = await rawServer((socket) => socket.end());
  expect(await failure(get(server.url, { body: 'a', retries: 1, onStatus }))).toMatchObject({
    code: 'CONNECTION',
    sent: true,
  });
  expect(attempts).toEqual([1, 2, 1]);
});

it('begins a GET again from its start, and a POST from the hop that failed', async () => {
  for (const [options, paths] of [
    [{}, ['/', '/b', '/', '/b']],
    [{ body: 'a' }, ['/', '/b', '/b']],
  ]) {
    const site = await serve({ '/': redirect('/b'), '/b': ({ n }) => (n === 1 ? { status: 502 } : 'done') });
    expect(await get(site.url, { retries: 1, ...options })).toMatchObject({ attempts: 2, redirects: [site.url] });
    expect(site.hits.map((hit) => hit.path)).toEqual(paths);
  }
});

it('counts empty bodies apart, and delivers the last', async () => {
  const site = await serve({ '/': ({ n }) => ({ status: n === 2 ? 500 : 200 }) });
  expect(await get(site.url, { retries: 1, retryEmpty: 2 })).toMatchObject({ attempts: 4, bytes: 0 });
});

it('waits as long as Retry-After says, or fails if that is too long', async () => {
  const site = await serve({
    '*': ({ path, n }) => (n > 1 ? 'done' : { status: 503, headers: { 'retry-after': path.slice(1) } }),
  });
  await get(`${site.url}0.2`, { retries: 1 });
  expect(site.hits[1].atMs - site.hits[0].atMs).toBeGreaterThan(195);
  expect((await failure(get(`${site.url}61`, { retries: 1 }))).message).toContain('--retry-max-delay');
  expect(site.hits).toHaveLength(3);
});

it.each([
  ['120', 120_000],
  ['2, 2', 2000],
  ['Sun, 06 Nov 1994 08:50:00 GMT', 23_000],
  ['Sunday, 06-Nov-94 08:50:00 GMT', 23_000],
  ['Sun Nov  6 08:50:00 1994', 23_000],
  ['Sun, 06 Nov 1994 08:00:00 GMT', 0],
  ['-5', undefined],
  ['soon 5', undefined],
])('reads Retry-After: %s', (value, ms) => {
  expect(retryAfterMs({ 'retry-after': value, date: 'Sun, 06 Nov 1994 08:49:37 GMT' })).toBe(ms);
});

it('doubles the wait up to its limit', () => {
  const settings = { retryDelay: 100, retryMaxDelay: 1000 };
  expect(backoffMs(2, settings)).toSatisfy((ms) => ms >= 400 && ms <= 500);
  expect([backoffMs(5000, settings), backoffMs(5000, { ...settings, retryDelay: 0 })]).toEqual([1000, 0]);
});
