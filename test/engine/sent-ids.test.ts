import { expect, test } from 'vitest';
import { idOf } from '../../src/engine/task.ts';
import { SentIds } from '../../src/engine/visit/sent-ids.ts';
import { upTo } from '../support/site.ts';

test('never takes a new id for an old one, and remembers nearly all that it is told twice', () => {
  const sent = new SentIds();
  const ids = upTo(100_000).map((index) => idOf(String(index)));
  const countNew = () => ids.filter((id) => sent.add(id)).length;
  expect(countNew()).toBe(ids.length);
  countNew();
  expect(countNew()).toBeLessThan(ids.length / 100);
});

test('tells ids apart that differ only in their last bits', () => {
  const sent = new SentIds();
  sent.add('abcdefghijklmnopqrstuA');
  expect([sent.has('abcdefghijklmnopqrstuA'), sent.has('abcdefghijklmnopqrstuQ')]).toEqual([true, false]);
});
