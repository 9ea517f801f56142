import { isHtml } from '../../page/media-type.ts';
import type { PlannedContext, PlannedRoute } from '../plan.ts';
import type { RequestData } from '../recipe.ts';
import { withData } from '../record.ts';
import { isObject } from '../spot.ts';
import { contentOf, type Match } from './query.ts';
import { counter, extracts, type Rules } from './rules.ts';

export interface Role {
  markdown: boolean;
  /** The names that `into` carries to this route, if any leads here. */
  carried?: string[];
}

function hasValue(value: unknown): boolean {
  return Array.isArray(value) ? value.some((item) => item !== null) : value !== null;
}

/** An item of `each` for which there are no fields. */
function wholeItem(item: Match): RequestData {
  const content = contentOf(item);
  return isObject(content) ? content : { ['element' in item ? 'text' : 'value']: content };
}

/** The route that does what `rules` say. */
export function toRoute(rules: Rules, { markdown, carried }: Role): PlannedRoute {
  const { name, each, fields, into, follow } = rules;
  const emits = extracts(rules) || (carried !== undefined && follow.length === 0);

  function extract(context: PlannedContext, count: (event: string, subject?: string) => void): void {
    const { page, request, emit } = context;
    const text = markdown && !into ? { markdown: isHtml(page.contentType) ? page.markdown() : null } : undefined;
    for (const item of each ? each.all({ page }) : [undefined]) {
      count('item');
      const scope = { page, item };
      const values = item && fields.length === 0 && (each?.givesJson || !into) ? wholeItem(item) : {};
      for (const field of fields) {
        const value = field.read(scope, (doubt) => count(doubt, field.name));
        if (hasValue(value)) count('value', field.name);
        if (value === '') count('empty', field.name);
        values[field.name] = value;
      }
      if (into) {
        const hrefs = into.find(scope);
        count(hrefs.length > 0 ? 'linked' : 'unlinked');
        const data = withData({ ...values }, request.data);
        if (hrefs.length > 0) into.request(context, each ? hrefs.slice(0, 1) : hrefs, data);
      } else {
        emit(withData({ url: page.url, ...text, ...(page.file && { file: page.file }), ...values }, request.data));
      }
    }
  }

  return (context) => {
    const { page, request, result } = context;
    const count = (event: string, subject?: string | number): void => {
      const key = counter(rules, event, subject);
      result.tally[key] = (result.tally[key] ?? 0) + 1;
    };
    count('page');
    if (emits) extract(context, count);
    follow.forEach((link, index) => {
      const hrefs = link.find({ page });
      if (hrefs.length === 0) return;
      count('follow', index);
      // The next page of a list is about the same thing as this one. Another product's page is not.
      const stale = link.route === name && !each && !into && fields.length > 0 ? carried : undefined;
      const kept = Object.entries(request.data).filter(([key]) => !stale?.includes(key));
      link.request(context, hrefs, kept.length > 0 ? Object.fromEntries(kept) : undefined);
    });
  };
}
