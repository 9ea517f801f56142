import { describe, expect, it } from 'vitest';
import { fromFlags, fromYaml, invoke, recordsOf, SHOP } from './support.ts';

const planOf = (rules: object) =>
  fromYaml(`routes: ${JSON.stringify({ list: rules, item: { fields: { name: 'h1' } } })}`);
const run = async (rules: object, content, request?) => invoke(await planOf(rules), content, request);
const hrefsOf = (result) => result.followed.flatMap(({ hrefs }) => hrefs.map((href) => href.replace(SHOP, '/')));

describe('fields', () => {
  const html = `<base href="/shop/"><h1> Big\n chair </h1><a name="top"></a><a href="a?b=1&amp;c#d" data-ID="7">more</a>
    <a href="mailto:a@shop.example">mail</a><img data-src="i.png"><i>1,50 €</i><i>sold</i><p class="@wide">wide</p>
    <table><tr><td>cell</table><script type="application/ld+json">{broken</script>
    <script type="application/ld+json">{"name":"two  spaces","tags":["a","b"]}</script><div data-item='{"id":3}'></div>`;

  it.each([
    ['h1', 'Big chair'],
    ['h2', null],
    ['a@href', `${SHOP}shop/a?b=1&c#d`],
    ['a @data-ID', '7'],
    ['a@constructor', null],
    ['a[href*="@"]', 'mail'],
    ['a[href*="@"]@href', 'mailto:a@shop.example'],
    ['.\\@wide', 'wide'],
    ['img@data-src', `${SHOP}shop/i.png`],
    ['table > tbody > tr > td', 'cell'],
    [{ select: 'i', all: true }, ['1,50 €', 'sold']],
    [{ select: 'i', all: true, as: 'number' }, [1.5, null]],
    [{ select: 'b', all: true }, []],
    [{ select: 'script', json: '$.name' }, 'two  spaces'],
    [{ select: 'script', json: '$.tags', all: true }, ['a', 'b']],
    [{ select: 'div@data-item', json: '$.id' }, 3],
  ])('reads %j', async (value, expected) => {
    expect(recordsOf(await run({ fields: { value } }, html))).toEqual([{ url: SHOP, value: expected }]);
  });

  it.each(['window["state"] = {"sku":"a b"};', '//<![CDATA[\n{"sku":"a b"}\n//]]>', '<!-- [{"sku":"a\nb"}] -->'])(
    'find the JSON in the script %j',
    async (script) => {
      const result = await run({ fields: { sku: { select: 'script', json: '$..sku' } } }, `<script>${script}</script>`);
      expect(recordsOf(result)[0].sku).toBe('a b');
    },
  );

  it('are looked for inside each match, or on the match itself', async () => {
    const plan = await fromFlags([SHOP], { each: 'li', fields: ['name=b', 'id=@id', 'all=.', 'url=a@href'] });
    expect(recordsOf(invoke(plan, '<b>no</b><li id="1"><b>A</b> <a href="/a">x</a><li id="2">B'))).toEqual([
      { url: `${SHOP}a`, name: 'A', id: '1', all: 'A x' },
      { url: null, name: null, id: '2', all: 'B' },
    ]);
  });

  it("are joined by the request's data, which overwrites none", async () => {
    const result = await run({ fields: { name: 'h1' } }, '<h1>A</h1>', { data: { name: 'B', shop: 'C' } });
    expect(recordsOf(result)).toEqual([{ url: SHOP, name: 'A', 'data.name': 'B', shop: 'C' }]);
  });
});

describe('each', () => {
  it.each(['$.items[*]', '$.items'])('%s gives whole items', async (each) => {
    expect(recordsOf(await run({ each }, { items: [{ id: 1, url: 'own' }, 2] }))).toEqual([
      { id: 1, url: 'own' },
      { url: SHOP, value: 2 },
    ]);
  });

  it('keeps every digit of a 64-bit id, in a record and in a URL', async () => {
    const rules = { each: '$[*]', fields: { id: '$.id' }, follow: { select: '$[*].id', url: '/after/{}' } };
    const { records, enqueued } = await run(rules, '[{"id":1234567890123456789}]', { contentType: 'application/json' });
    expect(records).toEqual([`{"url":"${SHOP}","id":1234567890123456789}`]);
    expect(enqueued[0].ask.url).toBe(`${SHOP}after/1234567890123456789`);
  });

  it('reads items from the JSON in a script', async () => {
    const rules = { each: { select: '#state', json: '$.items[*]' }, fields: { id: '$.id' } };
    expect(recordsOf(await run(rules, '<script id="state">{"items":[{"id":1},{}]}</script>'))).toMatchObject([
      { id: 1 },
      { id: null },
    ]);
  });

  it('fails a page that is not the JSON that it expects', async () => {
    await expect(run({ each: '$.items' }, '<h1>Log in</h1>')).rejects.toMatchObject({
      code: 'ROUTE',
      message: expect.stringContaining('not JSON'),
    });
  });
});

describe('follow', () => {
  it("takes an element's link, those inside it, an attribute, a feed's text or a value of JSON", async () => {
    const html = '<a id="a" href="/a"></a><li><a href="/b"></a><a href="#"></a></li><p data-to="/c"></p>';
    expect(hrefsOf(await run({ follow: ['#a', 'li', 'p@data-to'] }, html))).toEqual(['/a', '/b', '/c']);
    const feed = `<rss><item><link>${SHOP}d</link></item></rss>`;
    expect(hrefsOf(await run({ follow: 'item > link' }, feed, { contentType: 'text/xml' }))).toEqual(['/d']);
    expect(hrefsOf(await run({ follow: '$.next' }, { next: '/e' }))).toEqual(['/e']);
  });

  it.each([
    ['a+b=$&', ['a%2Bb%3D%24%26']],
    [0, ['0']],
    [null, []],
    [false, []],
    ['', []],
    [{}, []],
  ])('fills a template with the cursor %j', async (cursor, expected) => {
    const { enqueued } = await run({ follow: { select: '$.cursor', url: '/?c={}' } }, { cursor });
    expect(enqueued.map(({ ask }) => ask.url)).toEqual(expected.map((value) => `${SHOP}?c=${value}`));
  });
});

it('adds to a link with a template that begins with {}, within scope', async () => {
  const result = await run({ follow: { select: 'a', url: '{}/reviews' } }, '<a href="/a/b">text</a>');
  expect([hrefsOf(result), result.enqueued]).toEqual([['/a/b/reviews'], []]);
});

describe('into', () => {
  const list = { each: 'li', fields: { listed: 'b' }, into: { select: 'a', route: 'item' }, follow: '.next' };
  const html = '<li><b>A</b><a href="/a"></a><a href="/seller"></a><li><b>B</b></li><a class="next" href="/2"></a>';

  it("carries an item's fields to its first link, and the list's data to the next page too", async () => {
    expect(await run(list, html, { data: { shop: 'S' } })).toMatchObject({
      records: [],
      followed: [
        { hrefs: ['/a'], route: 'item', data: { listed: 'A', shop: 'S' } },
        { hrefs: ['/2'], route: 'list', data: { shop: 'S' } },
      ],
    });
  });

  it("does not hand one item's fields to a related item", async () => {
    const plan = await fromYaml(`routes: ${JSON.stringify({ list, item: { fields: { name: 'h1' }, follow: 'a' } })}`);
    const { followed } = invoke(plan, '<a href="/b">', { route: 'item', data: { listed: 'A', shop: 'S' } });
    expect(followed[0].data).toEqual({ shop: 'S' });
  });
});

describe('the review', () => {
  const reviewOf = async (rules: object, html: string, records?: number) => {
    const plan = await planOf(rules);
    const result = invoke(plan, html);
    return plan.review({ ...result.tally, records: records ?? result.records.length });
  };
  const into = { select: 'a', route: 'item' };

  it.each([
    [{ fields: { a: 'h1' } }, /^$/, false],
    [{ fields: { a: 'h1', b: '.gone' } }, /'b' \(\.gone\) was null everywhere/, false],
    [{ fields: { b: 'a' } }, /'b' \(a\) was empty everywhere/, false],
    [{ fields: { b: '.gone' } }, /'b'/, true],
    [{ fields: { b: { select: 'h1', as: 'number' } } }, /'b'/, true],
    [{ each: '.prodcut', fields: { a: 'h1' } }, /^Route 'list': each '\.prodcut' matched nothing on any page\.$/, true],
    [{ each: 'h1', follow: '.next' }, /follow '\.next'/, false],
    [{ follow: { select: '.gone', route: 'item' } }, /follow '\.gone'/, true],
    [{ follow: { select: 'li', route: 'item' } }, /^$/, false],
    [{ each: 'h1', into }, /no link for 1 of 1/, true],
    [{ each: 'li', into }, /no link for 1 of 2/, false],
    [{ fields: { a: { select: 'i', as: 'number' } } }, /'a' .*decimal:/, false],
  ])('of %j', async (rules, warning, nothingMatched) => {
    const review = await reviewOf(rules, '<h1>A</h1><li><a href="/a"></a></li><li><i>1.250</i></li>');
    expect(review.warnings.join('\n')).toMatch(warning);
    expect(review.nothingMatched).toBe(nothingMatched);
  });

  it('blames no selector where no page was read', async () => {
    expect((await planOf({ each: 'li' })).review({})).toEqual({ warnings: [], nothingMatched: false });
  });
});
