import { expect, test } from 'vitest';
import { LaneCookies } from '../../src/engine/lanes/lane-cookies.ts';

const SITE = 'http://site.test/';

function set(cookies: LaneCookies, line: string) {
  const changes = [];
  cookies.open(changes).accept(SITE, [line]);
  return changes;
}

test('a reply that was under way does not bring an older cookie back', () => {
  const cookies = new LaneCookies();
  const first = cookies.end(set(cookies, 'token=1'));
  cookies.reported();
  cookies.end(set(cookies, 'token=2'));
  cookies.load(first);
  expect(cookies.open([]).header(SITE)).toBe('token=2');
});

test("once its own change is in the state, it takes another worker's", () => {
  const cookies = new LaneCookies();
  cookies.end(set(cookies, 'token=1'));
  cookies.reported();
  cookies.load(set(new LaneCookies(), 'token=other'));
  expect(cookies.open([]).header(SITE)).toBe('token=other');
});

test('a visit that ends late does not commit a cookie that has been replaced', () => {
  const cookies = new LaneCookies();
  const [slow, quick] = [set(cookies, 'token=1'), set(cookies, 'token=2')];
  expect([cookies.end(quick), cookies.end(slow)]).toEqual([quick, []]);
});
