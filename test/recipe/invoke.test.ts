import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { runRoute } from '../../src/recipe/run-route.ts';
import { start } from '../support/cli.ts';
import { fromCode, invoke, SHOP, write } from './support.ts';

const HTML = '<base href="/shop/"><a href="a">a</a><nav><a href="/b#top">b</a></nav>';
const run = async (main, options = {}) => invoke(await fromCode({ routes: { main, other() {} } }, options), HTML);

describe('a route', () => {
  it('that returns no promise gets none', async () => {
    const plan = await fromCode({ routes: { main: ({ emit }) => emit({ id: 2n ** 64n }) } });
    expect(invoke(plan, HTML)).toEqual({
      records: ['{"id":18446744073709551616}'],
      followed: [],
      enqueued: [],
      tally: {},
    });
  });

  it('may reuse an object after handing it over', async () => {
    const { records, enqueued } = await run(({ emit, enqueue }) => {
      const [flat, deep] = [{ n: 0 }, { list: [] }];
      for (const n of [1, 2]) {
        flat.n = n;
        deep.list.push(n);
        emit(flat);
        enqueue({ url: `/${n}`, data: n === 1 ? deep : flat });
      }
      flat.n = 3;
    });
    expect(records).toEqual(['{"n":1}', '{"n":2}']);
    expect(enqueued.map(({ data }) => data)).toEqual([{ list: [1] }, { n: 2 }]);
  });

  it('enqueues relative to the page, for its own route unless it names another', async () => {
    const { enqueued } = await run(({ enqueue }) => {
      enqueue('x#y');
      enqueue(new URL('https://other.example/'));
      enqueue({ url: '/login', form: { a: 'b c' }, headers: { 'X-A': 1 }, route: 'other', key: 7, priority: -1 });
    });
    expect(enqueued).toEqual([
      { ask: { url: `${SHOP}shop/x`, method: 'GET' }, route: 'main', priority: 0 },
      { ask: { url: 'https://other.example/', method: 'GET' }, route: 'main', priority: 0 },
      {
        ask: { url: `${SHOP}login`, method: 'POST', body: 'a=b+c', headers: { 'x-a': '1' } },
        route: 'other',
        key: '7',
        priority: -1,
      },
    ]);
  });

  it('follows all links or some', async () => {
    const { followed } = await run(({ follow }) => {
      follow();
      follow('nav', { route: 'other', data: { a: 1 }, headers: { A: 'b' } });
    });
    expect(followed).toEqual([
      { hrefs: ['a', '/b'], route: 'main', priority: 0 },
      { hrefs: ['/b'], route: 'other', priority: 0, data: { a: 1 }, headers: { a: 'b' } },
    ]);
  });

  it('that asks for a retry leaves nothing else', async () => {
    const result = await run(({ emit, retry, follow }) => [emit({}), retry('captcha'), follow()]);
    expect(result).toEqual({ records: [], followed: [], enqueued: [], tally: {}, retry: 'captcha' });
  });
});

describe('a failure', () => {
  const loop = { self: {} };
  loop.self = loop;

  it.each([
    [({ page }) => page.nothing.more, /TypeError: Cannot read/],
    [async () => Promise.reject(new Error('later')), /later/],
    [({ emit }) => emit([1]), /emit: expected an object, but got \[ 1 \]/],
    [({ emit }) => emit(undefined), /emit: expected an object/],
    [({ emit }) => emit(new Map([[1, 2]])), /emit: expected an object/],
    [({ emit }) => emit(Promise.resolve({})), /Await it/],
    [({ emit }) => emit(loop), /emit: JSON cannot hold/],
    [({ emit, page }) => emit({ name: page.$('a') }), /emit: JSON cannot hold/],
    [({ enqueue }) => enqueue(undefined), /enqueue: expected a URL or a request/],
    [({ enqueue }) => enqueue({ url: null }), /enqueue: expected a URL/],
    [({ enqueue }) => enqueue('mailto:a@shop.example'), /not an http/],
    [({ enqueue }) => enqueue({ url: '/', route: 'othr' }), /Unknown route 'othr'.*'other'/],
    [({ enqueue }) => enqueue({ url: '/', route: 'toString' }), /Unknown route/],
    [({ enqueue }) => enqueue({ url: '/', priorty: 1 }), /'priority'/],
    [({ enqueue }) => enqueue({ url: '/', priority: 0.5 }), /whole number/],
    [({ enqueue }) => enqueue({ url: '/', key: '' }), /'key'/],
    [({ enqueue }) => enqueue({ url: '/', data: loop }), /JSON cannot hold the data/],
    [({ enqueue }) => enqueue({ url: '/', body: { a: 1 } }), /body: expected text or bytes/],
    [({ enqueue }) => enqueue({ url: '/', method: 'GET', body: 'a' }), /GET cannot have a body/],
    [({ enqueue }) => enqueue({ url: '/', options: { timeout: 'soon' } }), /timeout: expected a duration/],
    [({ follow }) => follow({ route: 'other' }), /follow: expected a selector/],
    [({ follow }) => follow('a['), /follow: /],
    [({ follow }) => follow('a', { options: { method: 'POST' } }), /Use enqueue/],
  ])("names the cause and the user's line (%#)", async (route, message) => {
    const error = await run(route).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'ROUTE', url: SHOP, message: expect.stringMatching(message) });
    expect(error.message).toMatch(/invoke\.test\.ts:\d+/);
    expect(error.message).not.toContain('src/recipe');
  });

  it('shows whatever was thrown', async () => {
    await expect(run(() => Promise.reject({ why: 'no' }))).rejects.toThrow("{ why: 'no' }");
  });

  it('follows from a stored request whose route is gone', async () => {
    const plan = await fromCode({ routes: { main() {} } });
    expect(() => invoke(plan, HTML, { route: 'man' })).toThrow(/not in the recipe.*'main'/);
  });

  it('ends a route that never settles, though nothing else keeps the process alive', async () => {
    const script = `import { runRoute } from '${new URL('../../dist/index.js', import.meta.url)}';
      const recipe = { timeout: 20, routes: { main: () => new Promise(() => {}) } };
      await runRoute(recipe, 'main', { url: '${SHOP}', body: '' }).catch((error) => console.log(error.code, error.message));`;
    expect((await start(process.execPath, [write('hang.mjs', script)]).exit).stdout).toMatch(/^ROUTE .*--timeout/);
  });
});

it('warns of a call that comes after the route has ended', async () => {
  const warning = once(process, 'warning');
  const { records } = await run(({ emit }) => void setImmediate(() => emit({})));
  expect((await warning)[0].message).toMatch(/'main' called emit\(\) after it had ended/);
  expect(records).toEqual([]);
});

describe('runRoute', () => {
  it('gives the records and the requests of a page', async () => {
    const routes = {
      list({ page, request, emit, follow, enqueue }) {
        emit({ name: page.$('li').text(), ...request.data });
        follow('li');
        enqueue({ url: '/api', body: 'a', priority: 2, key: 'k' });
      },
    };
    const body = '<meta charset="gbk"><li><a href="a">椅</a><a href="/a#b"></a></li>';
    expect(await runRoute({ routes }, 'list', { url: SHOP, body, data: { id: 1 } })).toStrictEqual({
      records: [{ name: '椅', id: 1 }],
      requests: [
        { url: `${SHOP}a`, route: 'list' },
        { url: `${SHOP}api`, method: 'POST', body: 'a', route: 'list', priority: 2, key: 'k' },
      ],
    });
  });

  it('takes a recipe file, an object as JSON, and a fragment as HTML', async () => {
    const file = write('api.yaml', 'routes: { api: { each: $.items }, list: { follow: a } }');
    expect((await runRoute(file, 'api', { url: SHOP, body: { items: [{ id: 1 }] } })).records).toEqual([
      { url: SHOP, id: 1 },
    ]);
    expect((await runRoute(file, 'list', { url: SHOP, body: '<li><a href="/a">' })).requests).toHaveLength(1);
  });

  it('reports a retry', async () => {
    const routes = { main: ({ page, retry }) => retry(`${page.status} ${page.headers['x-why']}`) };
    const sample = { url: SHOP, body: '', status: 202, headers: { 'X-Why': 'wait' } };
    expect(await runRoute({ routes }, 'main', sample)).toEqual({ records: [], requests: [], retry: '202 wait' });
  });
});
