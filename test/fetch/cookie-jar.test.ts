import { afterEach, expect, it, vi } from 'vitest';
import { CookieJar } from '../../src/fetch/auth/cookie-jar.ts';
import { upTo } from '../support/site.ts';

afterEach(() => vi.useRealTimers());

it.each([
  ['a=1', 'https://www.shop.co.uk/dir/other', 'a=1'],
  ['a=1', 'https://www.shop.co.uk/directory', undefined],
  ['a=1; Path=/', 'http://www.shop.co.uk:81/', 'a=1'],
  ['a=1; Path=/', 'https://sub.www.shop.co.uk/', undefined],
  ['a=1; Path=/; Domain=.Shop.co.uk', 'https://other.shop.co.uk/', 'a=1'],
  ['a=1; Path=/; Domain=www.shop.co.uk', 'https://sub.www.shop.co.uk/', 'a=1'],
  ['a=1; Path=/; Domain=co.uk', 'https://www.shop.co.uk/', undefined],
  ['a=1; Path=/; Domain=other.co.uk', 'https://other.co.uk/', undefined],
  ['a=1; Path=/; Secure', 'http://www.shop.co.uk/', undefined],
  ['a=1; Path=/; Max-Age=0', 'https://www.shop.co.uk/', undefined],
  ['a=1; Path=/; Expires=Thu, 01-Jan-1970 00:00:00 GMT', 'https://www.shop.co.uk/', undefined],
  ['a=1; Path=/; Expires=never', 'https://www.shop.co.uk/', 'a=1'],
  ['a={"b": 1, "c": "\xc3\xa0"}; Path=/', 'https://www.shop.co.uk/', 'a={"b": 1, "c": "\xc3\xa0"}'],
  ['a=voil\xc3\xa0; Path=/', 'https://www.shop.co.uk/', 'a=voil\xc3\xa0'],
  ['nameless; Path=/', 'https://www.shop.co.uk/', 'nameless'],
  ['=; Path=/', 'https://www.shop.co.uk/', undefined],
  ['a=b\x01c; Path=/', 'https://www.shop.co.uk/', undefined],
  [`a=${'b'.repeat(4200)}`, 'https://www.shop.co.uk/dir/', undefined],
])('keeps cookie %# as a browser does', (setCookie, url, header) => {
  const jar = new CookieJar();
  jar.accept('https://www.shop.co.uk/dir/page', [setCookie]);
  expect(jar.header(url)).toBe(header);
});

it('sends longer paths first, and a cookie once however it was set', () => {
  const jar = new CookieJar();
  jar.accept('http://127.0.0.1/', ['a=1', 'b=2; Path=/x', 'a=3; Domain=127.0.0.1', 'c=4; Domain=0.0.1']);
  expect(jar.header('http://127.0.0.1/x')).toBe('b=2; a=3');
});

it('returns Secure cookies over http only to a local server that set them over http', () => {
  const jar = new CookieJar();
  jar.accept('http://localhost/', ['a=1; Secure']);
  jar.accept('https://localhost/', ['b=2; Secure']);
  expect(jar.header('http://localhost/')).toBe('a=1');
});

it('reports only changes, from which another jar has the same cookies with the same expiry', () => {
  vi.useFakeTimers();
  const url = 'https://site.test/';
  const [jar, copy] = [new CookieJar(), new CookieJar()];
  const changes = jar.accept(url, ['kept=1', 'brief=1; Max-Age=10', 'gone=1', 'gone=; Max-Age=-1']);
  expect(jar.accept(url, ['kept=1'])).toEqual([]);
  vi.advanceTimersByTime(6000);
  copy.accept(url, ['replaced=1']);
  copy.load(changes);
  expect(copy.header(url)).toBe('kept=1; brief=1');
  vi.advanceTimersByTime(6000);
  expect(copy.header(url)).toBe('kept=1');
});

it('holds a bounded number for a domain, and reports those that it drops', () => {
  const url = 'https://site.test/';
  const [jar, copy] = [new CookieJar(), new CookieJar()];
  copy.load(upTo(500).flatMap((index) => jar.accept(url, [`c${index}=1`, `session=${index}`])));
  for (const each of [jar, copy]) expect(each.header(url).split('; ')).toHaveLength(180);
  expect(copy.header(url)).toContain('session=499');
});
