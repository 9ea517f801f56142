import { describe, expect, it } from 'vitest';
import { failureRecord } from '../../src/recipe/record.ts';
import { fromCode, fromFlags, fromYaml, invoke, recordsOf, refusal, SHOP, write } from './support.ts';

describe('targets', () => {
  it.each([
    ['shop.example', 'https://shop.example/'],
    ['https://shop.example/feed.json', 'https://shop.example/feed.json'],
    ['shop.example/video/1.ts', 'https://shop.example/video/1.ts'],
    ['localhost:8080/robots.txt', 'https://localhost:8080/robots.txt'],
    ['shop.example?as=a.json', 'https://shop.example/?as=a.json'],
  ])('takes %s for a URL', async (target, url) => {
    expect((await fromFlags([target])).start).toEqual([{ ask: { url, method: 'GET' }, route: 'page', priority: 0 }]);
  });

  it.each(['shop.yaml', './a.b/shop.ts', 'recipes/shop.json', '../shop.MJS'])('misses the file %s', async (path) => {
    expect(await refusal(fromFlags([path]))).toContain(`no recipe file ${path}`);
  });

  it('points a list of URLs to --urls', async () => {
    expect(await refusal(fromFlags([write('list.csv', SHOP)]))).toMatch(/--urls .*list\.csv/);
  });

  it('adds URLs to the start of a recipe, and lets flags override it', async () => {
    const file = write('shop.yaml', `start: ${SHOP}\ndelay: 1s\nretries: 7`);
    const plan = await fromFlags([file, 'other.example'], { delay: '2' });
    expect(plan.start.map(({ ask }) => ask.url)).toEqual([SHOP, 'https://other.example/']);
    expect(plan).toMatchObject({ name: 'shop', plain: true, settings: { delay: 2000, retries: 7 } });
  });

  it.each([
    [() => fromFlags([]), /no start URL/],
    [() => fromFlags([SHOP], { replay: true }), /--replay needs .*--cache/],
    [() => fromFlags([write('a.yaml', ''), write('b.yaml', '')]), /one recipe.*a\.yaml and .*b\.yaml/],
    [() => fromYaml('routes: { a: { follow: a } }', { each: 'li' }), /--each/],
    [() => fromFlags([], { urls: 'list.txt', method: 'GET', body: 'a' }), /GET cannot have a body/],
    [() => fromCode({ routes: { a() {} } }, { markdown: true }), /page\.markdown\(\)/],
    [() => fromCode({ routes: { *a() {} } }), /routes\.a: .*generator/],
    [() => fromCode({ routes: {} }), /one or more routes/],
    [() => fromCode({ start: { url: SHOP, options: { retrys: 1 } } }), /retrys.*'retries'/],
    [() => fromCode({ start: { url: SHOP, options: { cert: Buffer.from('x') } } }), /cert: .*path/],
    [() => fromCode({ start: { url: SHOP, timeout: 5 } }), /under 'options'/],
    [() => fromFlags([SHOP], { fields: ['a=h1', 'a=h2'] }), /'a' is given twice/],
  ])('refuses a contradiction (%#)', async (make, message) => {
    expect(await refusal(make())).toMatch(message);
  });
});

describe('start requests', () => {
  it("send the crawl's form unless they have a method or body of their own", async () => {
    const start = [SHOP, { url: SHOP, headers: { A: 'b' } }, { url: SHOP, method: 'get' }];
    const plan = await fromCode({ start }, { form: { q: 'a b' } });
    const posted = { url: SHOP, method: 'POST', body: 'q=a+b' };
    expect(plan.start.map(({ ask }) => ask)).toEqual([
      posted,
      { ...posted, headers: { a: 'b' } },
      { url: SHOP, method: 'GET' },
    ]);
    expect(plan.startRequest(SHOP, { a: 1 })).toEqual({ ask: posted, route: 'page', priority: 0, data: { a: 1 } });
  });

  it('keep their options as JSON can hold them, and send those that are to be sent', async () => {
    const plan = await fromCode({ start: { url: SHOP, options: { timeout: '5s', method: 'PUT' } } });
    expect(plan.start[0]).toMatchObject({ ask: { method: 'PUT' } });
    expect(plan.start[0].options).toEqual({ timeout: '5s' });
  });
});

describe('a plain crawl', () => {
  const html = '<title>Home</title><a href="/a">a</a><a class="next" href="/b">b</a>';

  it('gives a page and a failure the same keys, and keeps a column that has the name of one', async () => {
    const data = { shop: 'A', title: 'mine', error: 'none' };
    const [record] = recordsOf(invoke(await fromFlags([SHOP]), html, { data }));
    const failure = failureRecord({ url: SHOP, requestUrl: SHOP, depth: 0, error: 'DNS', data });
    expect(record).toMatchObject({ title: 'Home', shop: 'A', 'data.title': 'mine', 'data.error': 'none' });
    expect(Object.keys(failure).filter((key) => key !== 'error')).toEqual(Object.keys(record));
  });

  it('follows every link, or those of --follow', async () => {
    expect(invoke(await fromFlags([SHOP]), html).followed[0].hrefs).toEqual(['/a', '/b']);
    const plan = await fromFlags([SHOP], { follow: ['.next'] });
    expect(plan.plain).toBe(true);
    expect(invoke(plan, html)).toMatchObject({
      followed: [{ hrefs: ['/b'] }],
      records: [expect.stringContaining('Home')],
    });
  });
});

it('has a digest that changes with the routes, and not with options or comments', async () => {
  const digests = await Promise.all(
    [
      fromYaml('routes: { a: { each: li } }'),
      fromYaml('# a note\ndelay: 1s\nroutes:\n  a:\n    each: "li"'),
      fromYaml('routes: { a: { each: p } }'),
      fromCode({ routes: { a: ({ emit }) => emit({ a: 1 }) } }),
      fromCode({ routes: { a: ({ emit }) => emit({ a: 2 }) } }),
    ].map(async (plan) => (await plan).routesDigest),
  );
  expect(digests[1]).toBe(digests[0]);
  expect(new Set(digests).size).toBe(4);
});
