import { isObject, type Spot } from '../spot.ts';
import { compileField, type Field, readQuery, readRule } from './field.ts';
import { compileLink, type Link } from './link.ts';
import type { Query } from './query.ts';

/** A route that is written as data, checked. */
export interface Rules {
  name: string;
  each?: Query;
  fields: Field[];
  into?: Link;
  follow: Link[];
}

/** `routes` are the recipe's, which a link may name. */
export function readRules(name: string, given: unknown, spot: Spot, routes: object): Rules {
  const rules = spot.object(given, ['each', 'fields', 'follow', 'into']);
  const eachSpot = spot.at('each');
  const each =
    rules.each === undefined ? undefined : readQuery(readRule(rules.each, eachSpot, []), eachSpot, undefined);

  const { fields: named = {} } = rules;
  if (!isObject(named)) throw spot.at('fields').mistake("expected names with their selectors, such as 'title: h1'");
  const fields = Object.entries(named).map(([key, rule]) => compileField(key, rule, spot.at('fields').at(key), each));

  const intoSpot = spot.at('into');
  const into = rules.into === undefined ? undefined : compileLink(rules.into, intoSpot, routes, name, each);
  if (into?.route === name) throw intoSpot.mistake("expected another route as 'route', to make the record");

  if (rules.follow === null) readRule(null, spot.at('follow'), []);
  const follow = spot
    .at('follow')
    .items(rules.follow)
    .map(([rule, at]) => compileLink(rule, at, routes, name));
  return { name, each, fields, into, follow };
}

/** Whether the route takes anything from its pages but links. */
export function extracts({ each, fields, into }: Rules): boolean {
  return each !== undefined || into !== undefined || fields.length > 0;
}

/** The name in the crawl's counts of something that happened to a route, such as a field's having a value. */
export function counter({ name }: Rules, event: string, subject: string | number = ''): string {
  return `rule:${name}:${event}:${subject}`;
}
