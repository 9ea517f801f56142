import { expect, test } from 'vitest';
import { LaneCookies } from '../../src/engine/lanes/lane-cookies.ts';

const SITE = 'http://site.test/';

const laneWith = (cookie: string) => new LaneCookies({ cookie: [], headers: { cookie } });

function set(cookies: LaneCookies, line: string) {
  const changes = [];
  cookies.open(changes).accept(SITE, [line]);
  return changes;
}

test('a reply that was under way does not bring an older cookie back', () => {
  const cookies = laneWith('');
  const first = cookies.end(set(cookies, 'token=1'));
  cookies.reported();
  cookies.end(set(cookies, 'token=2'));
  cookies.load(first);
  expect(cookies.open([]).header(SITE)).toBe('token=2');
});

test("once its own change is in the state, it takes another worker's", () => {
  const cookies = laneWith('');
  cookies.end(set(cookies, 'token=1'));
  cookies.reported();
  const other = laneWith('');
  cookies.load(other.end(set(other, 'token=other')));
  expect(cookies.open([]).header(SITE)).toBe('token=other');
});

test('a visit that ends late does not commit a cookie that has been replaced', () => {
  const cookies = laneWith('');
  const [slow, quick] = [set(cookies, 'token=1'), set(cookies, 'token=2')];
  expect([cookies.end(quick), cookies.end(slow)]).toMatchObject([[{ value: quick[0].value }], []]);
});

test('what was stored under one login does not go out with a renewed one', () => {
  const [before, same, renewed] = [laneWith('id=1'), laneWith('id=1'), laneWith('id=2')];
  const stored = before.end(set(before, 'id=expired'));
  for (const cookies of [same, renewed]) cookies.load(stored);
  expect([same, renewed].map((cookies) => cookies.open([]).header(SITE))).toEqual(['id=expired', undefined]);
});
