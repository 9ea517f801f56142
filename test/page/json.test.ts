import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../src/page/json.ts';
import { pageOf } from './support.ts';

test('only an integer that a number cannot hold becomes a BigInt', () => {
  const text =
    '[9007199254740991, 9007199254740993, -12345678901234567890, 0.12345678901234567890, 12345678901234567e2, "\\" 12345678901234567890"]';
  expect(parseJson(text)).toEqual([2 ** 53 - 1, 2n ** 53n + 1n, -12345678901234567890n, ...JSON.parse(text).slice(3)]);
  expect(parseJson('12345678901234567890')).toBe(12345678901234567890n);
});

test('every value survives being written and read', () => {
  const big = fc.bigInt({ min: 2n ** 53n, max: 2n ** 200n });
  const leaf = fc.oneof(
    big,
    big.map((n) => `${n}n`),
    big.map(String),
    fc.string(),
    fc.maxSafeInteger(),
  );
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.oneof(leaf, fc.array(leaf))), (value) => {
      expect(parseJson(stringifyJson(value))).toEqual(value);
    }),
    { seed: 1 },
  );
});

test('a key named __proto__ stays a key', () => {
  const text = '{"__proto__":12345678901234567890}';
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test('a circular value is still an error', () => {
  const value = { id: 1n };
  value.self = value;
  expect(() => stringifyJson(value)).toThrow(/circular/);
});

test('page.json() takes a BOM, and names the page that is not JSON', () => {
  expect(pageOf('\ufeff{"a":1}', { type: 'application/json' }).json()).toEqual({ a: 1 });
  expect(() => pageOf('<h1>Log in</h1>').json()).toThrow(
    'http://site.test/dir/page is not JSON (its type is text/html)',
  );
});
