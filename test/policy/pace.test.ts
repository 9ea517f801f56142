import { expect, test } from 'vitest';
import { afterAnswer, afterRefusal, probeFor } from '../../src/policy/outage.ts';
import type { HostPace, Strike } from '../../src/policy/pace.ts';

const settings = { delay: 0, retries: 2, retryDelay: 1000, retryMaxDelay: 60_000 };
const refused = (pace: HostPace, strike: Partial<Strike> = {}) =>
  afterRefusal(pace, { refusal: 'limited', attempt: 1, intervalMs: 100, ...strike }, settings);

test('a rate limit slows a host below its rate so far, and good answers bring it back to full speed', () => {
  let { pace } = refused({});
  expect(pace.slowMs).toBe(150);
  let answers = 0;
  for (; pace.slowMs; answers++) pace = afterAnswer(pace);
  expect(answers).toBeLessThan(40);
  expect(afterAnswer(pace)).toBe(pace);
});

/** Sends 2,000 requests at the pace, and gives the share that was refused and the mean gap. */
function simulate(refusal: Strike['refusal'], isRefused: (index: number, nowMs: number) => boolean) {
  let [pace, nowMs, refusals]: [HostPace, number, number] = [{}, 0, 0];
  for (let index = 0; index < 2000; index++) {
    const intervalMs = Math.max(5, pace.slowMs ?? 0);
    nowMs += intervalMs;
    if (!isRefused(index, nowMs)) pace = afterAnswer(pace);
    else {
      const next = refused(pace, { refusal, intervalMs });
      [pace, nowMs, refusals] = [next.pace, nowMs + next.restMs, refusals + 1];
    }
  }
  return { share: refusals / 2000, gapMs: nowMs / 2000 };
}

test.each([
  ['busy', 10, 50],
  ['busy', 5, 260],
  ['busy', 2, 100],
  ['limited', 5, 260],
] as const)(
  'a host that is %s on one page in %i at any rate is not brought to a standstill',
  (refusal, every, mostMs) => {
    expect(simulate(refusal, (index) => index % every === 0).gapMs).toBeLessThan(mostMs);
  },
);

test.each([30, 500, 5000])('the pace settles near a limit of one request in %i ms', (limitMs) => {
  let servedAtMs = -limitMs;
  const { share, gapMs } = simulate('limited', (_, nowMs) => {
    if (nowMs - servedAtMs < limitMs) return true;
    servedAtMs = nowMs;
    return false;
  });
  expect([share < 0.25, gapMs < 1.5 * limitMs]).toEqual([true, true]);
});

test('a host that stays down rests ever longer, is given up after 200 retry delays, and then has a new chance', () => {
  const rests = [];
  let next = refused({ canary: 'http://a.test/', answered: true }, { refusal: 'down' });
  for (; !next.givenUp; next = refused(next.pace, { refusal: 'down' })) rests.push(next.restMs / 1000);
  expect(rests).toEqual([0, 1, 2, 4, 8, 16, 32, 60, 60, 17]);
  expect(refused(next.pace, { refusal: 'down' })).toMatchObject({ restMs: 0, givenUp: false });
});

test('a canary stands only for its own origin', () => {
  const pace = { probing: true, canary: 'http://a.test/' };
  expect([probeFor(pace, 'http://a.test'), probeFor(pace, 'http://a.test:8080')]).toEqual([pace.canary, undefined]);
});

test('a host that cannot be reached is given up early only if it has never answered', () => {
  const strike = { refusal: 'unreached' } as const;
  expect([refused({ strikes: 2 }, strike).givenUp, refused({ strikes: 2, answered: true }, strike).givenUp]).toEqual([
    true,
    false,
  ]);
});

test("one page's retries do not make its host look down", () => {
  let next = refused({}, { refusal: 'down' });
  for (let retry = 0; retry < 20; retry++) next = refused(next.pace, { refusal: 'down', attempt: 2 });
  expect(next).toEqual({ pace: { strikes: 1 }, restMs: 0, givenUp: false });
});
