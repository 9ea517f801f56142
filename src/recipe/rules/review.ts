import type { Counts } from '../../store/counts.ts';
import type { Plan } from '../plan.ts';
import { counter, extracts, type Rules } from './rules.ts';

const DOUBTS = {
  mark: "had a mark that can be for decimals or thousands, as in 1.299. Say which with decimal: '.' or ','",
  several: 'held several numbers, of which the first was taken. A narrower selector avoids that',
  unreadable: 'held digits that are no number, such as a date, and became null',
};

interface Verdict {
  warnings: string[];
  /** A selector that records depend on never matched. */
  stuck: boolean;
  foundValues: boolean;
}

function reviewRoute(rules: Rules, counts: Counts): Verdict {
  const count = (event: string, subject?: string | number): number => counts[counter(rules, event, subject)] ?? 0;
  const { name, each, fields, into, follow } = rules;
  const verdict: Verdict = { warnings: [], stuck: false, foundValues: false };
  const warn = (message: string, stuck = false): void => {
    verdict.warnings.push(message);
    verdict.stuck ||= stuck;
  };
  if (count('page') === 0) return verdict;
  follow.forEach(({ query, route }, index) => {
    if (count('follow', index) === 0) warn(`follow '${query.text}' found no link on any page.`, route !== name);
  });
  if (count('item') === 0) {
    if (each) warn(`each '${each.text}' matched nothing on any page.`, true);
    return verdict;
  }
  verdict.foundValues =
    fields.length === 0 ? each !== undefined && !into : fields.some((field) => count('value', field.name) > 0);
  for (const { name: field, query } of fields) {
    if (count('value', field) === 0) warn(`The field '${field}' (${query.text}) was null everywhere.`, true);
    else if (count('value', field) === count('empty', field)) {
      warn(
        `The field '${field}' (${query.text}) was empty everywhere. Its text may be in an attribute, or need --render.`,
      );
    }
    for (const [doubt, what] of Object.entries(DOUBTS)) {
      if (count(doubt, field) > 0) warn(`${count(doubt, field)} of the values of '${field}' ${what}.`);
    }
  }
  if (into && count('unlinked') > 0) {
    const share = `${count('unlinked')} of ${count('item')} items`;
    warn(`into '${into.query.text}' found no link for ${share}, which gave no record.`, count('linked') === 0);
  }
  return verdict;
}

/** What the counts say about the selectors of `all` the routes that are written as data. */
export function review(all: Rules[], counts: Counts): ReturnType<Plan['review']> {
  const verdicts = all.map((rules) => reviewRoute(rules, counts));
  const warnings = verdicts.flatMap(({ warnings }, index) =>
    warnings.map((warning) => (all.length > 1 ? `Route '${all[index]?.name}': ${warning}` : warning)),
  );
  const gaveData = verdicts.some(({ foundValues }) => foundValues) && (counts.records ?? 0) > 0;
  return { warnings, nothingMatched: all.some(extracts) && !gaveData && verdicts.some(({ stuck }) => stuck) };
}
