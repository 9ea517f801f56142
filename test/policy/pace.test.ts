import { expect, test } from 'vitest';
import { afterAnswer, afterRefusal, type HostPace, probeFor, type Strike } from '../../src/policy/pace.ts';

const settings = { delay: 0, retries: 2, retryDelay: 1000, retryMaxDelay: 60_000 };
const refused = (pace: HostPace, strike: Partial<Strike> = {}) =>
  afterRefusal(pace, { refusal: 'limited', repeated: false, unreached: false, intervalMs: 100, ...strike }, settings);

test('a rate limit slows a host below its rate so far, and good answers bring it back to full speed', () => {
  let { pace } = refused({});
  expect(pace.slowMs).toBe(150);
  let answers = 0;
  for (; pace.slowMs; answers++) pace = afterAnswer(pace);
  expect(answers).toBeLessThan(40);
  expect(afterAnswer(pace)).toBe(pace);
});

test('a 503 on every tenth page does not add up', () => {
  let pace: HostPace = {};
  for (let page = 0; page < 1000; page++) {
    pace = page % 10 === 0 ? refused(pace, { refusal: 'busy', intervalMs: 10 }).pace : afterAnswer(pace);
    expect(pace.slowMs ?? 0).toBeLessThan(50);
  }
});

test('a host that stays down rests ever longer, is probed by its canary, and is given up after 200 retry delays', () => {
  const rests = [];
  let next = refused({ canary: 'http://a.test/' }, { refusal: 'down' });
  for (; !next.givenUp; next = refused(next.pace, { refusal: 'down' })) rests.push(next.restMs / 1000);
  expect(rests).toEqual([0, 1, 2, 4, 8, 16, 32, 60, 60, 17]);
  expect([probeFor(next.pace, 'http://a.test'), probeFor(next.pace, 'http://a.test:8080')]).toEqual([
    'http://a.test/',
    undefined,
  ]);
});

test("one page's retries do not make its host look down", () => {
  let next = refused({}, { refusal: 'down' });
  for (let retry = 0; retry < 20; retry++) next = refused(next.pace, { refusal: 'down', repeated: true });
  expect(next).toEqual({ pace: { strikes: 1 }, restMs: 0, givenUp: false });
});
