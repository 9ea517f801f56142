// biome-ignore-all lint/suspicious/noTemplateCurlyInString: recipes take ${NAME} from the environment
import { dirname } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { fromFlags, fromYaml, invoke, recordsOf, refusal, SHOP, write } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

describe('YAML and JSON', () => {
  const yaml = `# 店\nstart: ${SHOP}\nmax-depth: 1\nroutes:\n  main:\n    fields:\n      name: h1 # the title\n`;
  const json = JSON.stringify({ start: SHOP, maxDepth: 1, routes: { main: { fields: { name: 'h1' } } } }, null, '\t');

  it.each([
    ['a.yaml', yaml],
    ['a.YML', `\ufeff---\r\n${yaml.replaceAll('\n', '\r\n')}`],
    ['a.yaml', yaml.replaceAll('\n', '\r')],
    ['a.yaml', Buffer.from(`\ufeff${yaml}`, 'utf16le')],
    ['a.json', `\ufeff${json}`],
  ])('are read as people save them (%#)', async (name, content) => {
    const plan = await fromFlags([write(name, content)]);
    expect(plan).toMatchObject({ name: 'a', code: false, plain: false, settings: { maxDepth: 1 } });
    expect(recordsOf(invoke(plan, '<h1>A</h1>'))).toEqual([{ url: SHOP, name: 'A' }]);
  });

  it('take values from the environment, which cannot change their structure', async () => {
    vi.stubEnv('TOKEN', "a'b: #c $&").stubEnv('DEPTH', '3').stubEnv('POLITE', 'false');
    const { settings } = await fromYaml(
      '# ${UNSET}\nmaxDepth: ${DEPTH}\nrobots: ${POLITE}\nheaders:\n  A: Bearer ${TOKEN}\n  B: $${TOKEN}',
    );
    expect(settings).toMatchObject({ maxDepth: 3, robots: false, headers: { a: "Bearer a'b: #c $&", b: '${TOKEN}' } });
  });

  it('send numbers as they were typed', async () => {
    const { start } = await fromYaml('form: { zip: 01234, pin: 1e3, id: 1234567890123456789, version: 1.10 }');
    expect(start[0].ask.body).toBe('zip=01234&pin=1e3&id=1234567890123456789&version=1.10');
  });

  it('share rules through anchors', async () => {
    const plan = await fromYaml('routes:\n  a: &base { fields: { name: h1 } }\n  b: { <<: *base, each: li }');
    expect(recordsOf(invoke(plan, '<li><h1>A</h1>', { route: 'b' }))).toEqual([{ url: SHOP, name: 'A' }]);
  });

  it('may give one route as each, fields and follow', async () => {
    const plan = await fromYaml('each: li\nfields: { price: { select: b, as: number } }');
    expect(recordsOf(invoke(plan, '<li><b>$5</b>'))).toEqual([{ url: SHOP, price: 5 }]);
  });

  const field = (text) => `routes:\n  a:\n    fields:\n      ok: h1\n      ${text}`;
  it.each([
    ['retrys: 3', /:2: .*'retrys'.*'retries'/],
    ['\nrotues: {}', /:3: .*'routes'/],
    ['start_urls: [a.example]', /:2: .*under 'start'/],
    ['urls: [a.example]', /:2: .*under 'start'/],
    ['delay: 5', /:2: delay: .*5s or 5ms/],
    ['delay: 1s\ndelay: 2s', /:3: .*unique/],
    ['user: ${UNSET_NAME}', /:2: .*UNSET_NAME is not set/],
    ['include: *.html', /:2: .*quotes/],
    ['routes:\n\ta: {}', /:3: Tabs/],
    ['---\ndelay: 1s', /:2: .*one recipe/],
    ['routes: [a]', /:2: routes: /],
    ['routes:\n  a:', /:3: routes\.a: expected keys such as each/],
    ['routes:\n  a:\n    feilds: {}', /:4: routes\.a\.feilds: .*'fields'/],
    ['routes:\n  a:\n    fields: [h1]', /:4: routes\.a\.fields: /],
    [
      'routes:\n  a:\n    follow:\n      - a\n      - select: a\n        route: b',
      /:7: routes\.a\.follow\[1\]\.route: .*'b'.*'a'/,
    ],
    ['routes:\n  a:\n    follow: { select: $.a, url: /a }', /:4: .*url: expected \{\}/],
    ['routes:\n  a:\n    follow: #next', /:4: .*# needs quotes/],
    ['routes:\n  a:\n    into: a', /:4: routes\.a\.into: .*another route/],
    ['routes:\n  a:\n    each: $.items\n    fields: { id: id }', /:5: .*'\$\.id'/],
    [field('price: "p["'), /:6: routes\.a\.fields\.price: .*p\[/],
    [field('price: $.a['), /:6: .*JSONPath/],
    [field('price: #price'), /:6: .*# needs quotes/],
    [field('price: @content'), /:6: .*quotes/],
    [field('price: //p'), /:6: .*not CSS/],
    [field('price: p::text'), /:6: .*not CSS/],
    [field('price: { select: p, as: numbr }'), /:6: .*as: .*number/],
    [field('price: { selector: p }'), /:6: .*'select'/],
    [field('price: { select: p, decimal: "," }'), /:6: .*as: number/],
  ])('name the line of %j', async (text, message) => {
    const refused = await refusal(fromYaml(text));
    expect(refused).toMatch(/shop\.yaml:\d/);
    expect(refused).toMatch(message);
  });

  it('warn of a comment that may be the rest of a selector', async () => {
    const plan = await fromYaml(
      `retries: 1 #few\n${field('a: div #price')}\n      b: p #the price\n      c: p # price`,
    );
    expect(plan.review({}).warnings).toEqual([expect.stringMatching(/:7: #price is a comment/)]);
  });

  it.each([
    ['', /holds no recipe/],
    [`- ${SHOP}`, /holds no recipe/],
    [`start:\n  - ${SHOP}\n  - ftp://a`, /:3: start\[1\]: .*http/],
    [`start:\n  url: ${SHOP}\n  route: pag`, /:3: start\.route: .*'page'/],
  ])('refuse %j', async (text, message) => {
    expect(await refusal(fromFlags([write('a.yaml', text)]))).toMatch(message);
  });
});

describe('a module', () => {
  const recipe = `{ start: '${SHOP}', delay: 5, routes: { main({ emit }) { emit({ a: 1 }); } } }`;

  it.each([
    ['a.ts', `enum Kind { A }\nconst kind: Kind = await Promise.resolve(Kind.A);\nexport default ${recipe} as const;`],
    ['a.mts', `export default ${recipe};`],
    ['a.mjs', `export default ${recipe};`],
    ['a.js', `export default ${recipe};`],
    ['a b#ü%/a.js', `module.exports = ${recipe};`],
    ['a.cjs', `module.exports = ${recipe};`],
  ])('is loaded from %s', async (name, source) => {
    const plan = await fromFlags([write(name, source)]);
    expect(plan).toMatchObject({ name: 'a', code: true, settings: { delay: 5 } });
    expect(recordsOf(invoke(plan, ''))).toEqual([{ a: 1 }]);
  });

  it('imports its siblings, and a failure points at their own lines', async () => {
    const sibling = write(
      'parse.ts',
      "interface Item {\n  a: 1;\n}\n\nexport function parse(): Item {\n  throw new Error('oops');\n}",
    );
    const source = `import { parse } from './parse.js';\ntype A = 1;\n\nexport default { start: '${SHOP}', routes: {\n  main: () => parse(),\n} };`;
    const plan = await fromFlags([write('a.ts', source, dirname(sibling))]);
    expect(() => invoke(plan, '')).toThrow(/oops\n.*parse\.ts:6:.*\n.*a\.ts:5:/);
  });

  it.each([
    ['a.ts', 'export default {\n  start: ,\n};', /a\.ts:2/],
    ['a.mjs', 'export default {\n  start: ,\n};', /a\.mjs:2/],
    ['a.ts', "\nthrow new Error('no key');", /no key\n.*a\.ts:2/],
    ['a.ts', "import 'not-installed';", /not-installed/],
    ['a.ts', 'export const recipe = {};', /export default/],
    ['a.mjs', 'export default () => {};', /export default/],
    ['a.ts', `export default {\n  start: '${SHOP}',\n  retrys: 3,\n};`, /a\.ts:3: .*'retries'/],
    [
      'a.ts',
      `export default {\n  routes: { a() {} },\n  start: {\n    url: '${SHOP}',\n    route: 'b' },\n};`,
      /a\.ts:5: /,
    ],
  ])('is refused with the cause (%#)', async (name, source, message) => {
    expect(await refusal(fromFlags([write(name, source)]))).toMatch(message);
  });
});
