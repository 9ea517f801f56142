import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readNumber } from '../../src/recipe/rules/number.ts';

it.each([
  ['$1,299.50', 1299.5],
  ['1.299,50 €', 1299.5],
  ['1\u202f299,50\u00a0€', 1299.5],
  ["CHF 1'299.50", 1299.5],
  ['CHF 1’299.–', 1299],
  ['1.299,- €', 1299],
  ['1.299 €', 1299],
  ['1.299 kr.', 1299],
  ['R$ 1.299', 1299],
  ['Rp1.299.000', 1_299_000],
  ['¥1,299', 1299],
  ['1,299', 1299],
  ['￥１，２９９', 1299],
  ['₹1,29,999.00', 129_999],
  ['Rs.499', 499],
  ['Rs. 1,499/-', 1499],
  ['12,5', 12.5],
  ['0,125', 0.125],
  ['1234.567', 1234.567],
  ['KWD 1.250', 1.25],
  ['$.99', 0.99],
  ['99¢', 0.99],
  ['50p', 0.5],
  ['12€50', 12.5],
  ['1 299€99', 1299.99],
  ['$19⁹⁹', 19.99],
  ['$ 19 . 99', 19.99],
  ['19, 99 €', 19.99],
  ['19. 99 USD', 19.99],
  ['٣٬٤٥٠٫٥', 3450.5],
  ['-5', -5],
  ['−5,00 €', -5],
  ['-$5.00', -5],
  ['$-5.00', -5],
  ['($5.00)', 5],
  ['Chair - $5', 5],
  ['SKU-5', 5],
  ['$0.00', 0],
  ['From £20.', 20],
  ['Save 20%: $15.99', 15.99],
  ['2 for $5', 5],
  ['2 x €5', 5],
  ['Pack of 3 $5', 5],
  ['RTX 4090 $1,599', 1599],
  ['3 Stück 4,50 €', 4.5],
  ['12,99 €/m²', 12.99],
  ['85 m²', 85],
  ['19,99 €¹', 19.99],
  ['(1,024 reviews)', 1024],
  ['1.2k', 1200],
  ['$1.25M', 1_250_000],
  ['€ 2,5 Mio.', 2_500_000],
  ['1.5万円', 15_000],
  ['5 kg', 5],
  ['64 MB', 64],
  ['1.5e3', 1500],
  ['Sold out', null],
  ['', null],
])('reads %j', (text, value) => {
  expect(readNumber(text)).toEqual({ value });
});

it.each([
  ['1.250 kg', 1.25, 'mark'],
  ['$1.299', 1299, 'mark'],
  ['1,799 €', 1799, 'mark'],
  ['$10 – $20', 10, 'several'],
  ['10-20 €', 10, 'several'],
  ['$19.99$24.99', 19.99, 'several'],
  ['4.5 out of 5', 4.5, 'several'],
  ['$19 99', 19, 'several'],
  ['1½', null, 'unreadable'],
  ['12.03.2026', null, 'unreadable'],
  ['19.9924.99', null, 'unreadable'],
  ['1,2,3', null, 'unreadable'],
  ['12345678901234567890', null, 'unreadable'],
])('says that it has doubts about %j', (text, value, doubt) => {
  expect(readNumber(text)).toEqual({ value, doubt });
});

it('takes the decimal mark that it is given', () => {
  expect([
    readNumber('$1.299', '.'),
    readNumber('1,799 €', ','),
    readNumber('1.250', ','),
    readNumber('1.5', ','),
  ]).toEqual([{ value: 1.299 }, { value: 1.799 }, { value: 1250 }, { value: null, doubt: 'unreadable' }]);
});

it('reads back what Intl prints as a price', () => {
  const shops =
    `en-US:USD en-GB:GBP de-DE:EUR de-AT:EUR de-CH:CHF fr-FR:EUR fr-CA:CAD nl-NL:EUR es-ES:EUR it-IT:EUR pt-BR:BRL
    pl-PL:PLN cs-CZ:CZK sv-SE:SEK da-DK:DKK nb-NO:NOK ru-RU:RUB tr-TR:TRY en-IN:INR ja-JP:JPY zh-CN:CNY ko-KR:KRW
    vi-VN:VND id-ID:IDR es-CL:CLP en-ZA:ZAR he-IL:ILS ar-EG:EGP ar-KW:KWD fa-IR:IRR th-TH:THB bn-BD:BDT hu-HU:HUF`.split(
      /\s+/,
    );
  const property = fc.property(
    fc.constantFrom(...shops),
    fc.integer({ min: -1e9, max: 1e9 }),
    fc.nat(7),
    (shop, seed, scale) => {
      const [locale, currency] = shop.split(':');
      const format = new Intl.NumberFormat(locale, { style: 'currency', currency });
      const amount = Math.trunc(seed / 10 ** scale) / 10 ** format.resolvedOptions().maximumFractionDigits + 0;
      expect(readNumber(format.format(amount)).value, format.format(amount)).toBe(amount);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

it('looks at only the start of a very long text', () => {
  expect(readNumber(`${'word '.repeat(500_000)}5`)).toEqual({ value: null });
});

it('reads the table in the docs as it says', () => {
  const docs = readFileSync(new URL('../../docs/recipes.md', import.meta.url), 'utf8');
  const rows = [...docs.matchAll(/^\| `(.+)` +\| (\S+) +\| (yes|no) +\|$/gm)];
  expect(rows.length).toBeGreaterThan(10);
  for (const [, text, value, named] of rows) {
    const reading = readNumber(text);
    expect([text, reading.value, 'doubt' in reading]).toEqual([text, JSON.parse(value), named === 'yes']);
  }
});
