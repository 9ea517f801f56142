import { html, json, type Section } from './section.ts';

const PAGE_SIZE = 2;
const TOKENS = ['ada', ...Array.from({ length: 29 }, (_, index) => `worker-${index + 1}`)];

/** A colony whose members follow each other: a profile for each, and a paged JSON list of those it follows. */
export const people: Section = ({ url: { pathname, searchParams } }) => {
  const [, token = '', list] = /^\/people\/([\w-]+)(\/following)?$/.exec(pathname) ?? [];
  const index = TOKENS.indexOf(token);
  if (index < 0) return undefined;
  if (!list) {
    const name = index === 0 ? 'Queen Ada' : `Worker ${index}`;
    return html(name, `<p class="chamber">Chamber ${(index % 4) + 1}</p>`);
  }
  const followed = [2 * index + 1, 2 * index + 2, 7 * index + 3].map((other) => ({
    token: TOKENS[other % TOKENS.length],
  }));
  const end = (Number(searchParams.get('offset')) || 0) + PAGE_SIZE;
  return json({
    data: followed.slice(end - PAGE_SIZE, end),
    paging: { isEnd: end >= followed.length, next: `${pathname}?offset=${end}` },
  });
};
