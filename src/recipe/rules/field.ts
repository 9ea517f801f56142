import { boolean, choice, text } from '../../options/kinds.ts';
import { isObject, type Spot } from '../spot.ts';
import { type DecimalMark, type Reading, readNumber } from './number.ts';
import { compileQuery, contentOf, type Match, type Query, type Scope } from './query.ts';

export interface Field {
  name: string;
  query: Query;
  /** Its value, which is `null` or an empty list where nothing matched. */
  read(scope: Scope, onDoubt: (doubt: NonNullable<Reading['doubt']>) => void): unknown;
}

/** A rule is an object with some of `keys`, or a text that stands for its `select`. */
export function readRule(given: unknown, spot: Spot, keys: string[]): Record<string, unknown> {
  if (typeof given === 'string') return { select: given };
  if (isObject(given)) return spot.object(given, ['select', 'json', ...keys]);
  const mend = given === null ? 'One that begins with # needs quotes' : 'One that begins with [ needs quotes';
  throw spot.mistake(`expected a selector. ${mend}`);
}

/** The query of a rule's `select` and `json`. In an item of JSON, CSS could never match. */
export function readQuery(rule: Record<string, unknown>, spot: Spot, within: Query | undefined): Query {
  const json = spot.read(rule, 'json', text);
  const select = typeof rule.select === 'string' ? rule.select.trim() : spot.read(rule, 'select', text);
  if (!select && !json) throw spot.mistake("expected a selector, or one under 'select'");
  const query = spot.check(() => (select ? compileQuery(select, json) : compileQuery(json ?? '')));
  if (within?.givesJson && select && !select.startsWith('$')) {
    throw spot.mistake(`'each' gives JSON, so this must be JSONPath, such as '$.${select}'`);
  }
  return query;
}

export function compileField(name: string, given: unknown, spot: Spot, each: Query | undefined): Field {
  const rule = readRule(given, spot, ['all', 'as', 'decimal']);
  const query = readQuery(rule, spot, each);
  const all = spot.read(rule, 'all', boolean);
  const asNumber = spot.read(rule, 'as', choice('number')) !== undefined;
  const decimal: DecimalMark | undefined = spot.read(rule, 'decimal', choice('.', ','));
  if (decimal && !asNumber) throw spot.at('decimal').mistake("it needs 'as: number'");
  if (name === '__proto__') throw spot.mistake('a field cannot have this name');

  const read: Field['read'] = (scope, onDoubt) => {
    const valueIn = (match: Match | undefined): unknown => {
      const value = match ? contentOf(match) : null;
      if (!asNumber || typeof value === 'number' || typeof value === 'bigint') return value;
      if (typeof value !== 'string') return null;
      const reading = readNumber(value, decimal);
      if (reading.doubt) onDoubt(reading.doubt);
      return reading.value;
    };
    return all ? query.all(scope).map(valueIn) : valueIn(query.first(scope));
  };
  return { name, query, read };
}
