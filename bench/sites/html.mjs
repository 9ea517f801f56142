// Parts of generated sites, whose pages lie at /0, /1, /2 and so on.
import assert from 'node:assert/strict';

export const PROSE = `<p>${'A crawler reads a page, notes what it links to, and goes on to the next. '.repeat(12)}</p>`;

export const titleOf = (id) => `Page ${id}`;

export function page(id, links = [], content = PROSE, title = titleOf(id)) {
  const anchors = links.map((link) => `<a href="/${link}">${link}</a>`).join(' ');
  return `<!doctype html><title>${title}</title><h1>${title}</h1>${content}${anchors}`;
}

/** The number that a path or URL ends in, if it does. */
export function numberIn(path) {
  const digits = /\/(\d+)$/.exec(path)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** The pages that `id` links to, in a tree of `size` pages with ten branches at each. */
export function childrenOf(id, size) {
  return Array.from({ length: 10 }, (_, branch) => id * 10 + branch + 1).filter((child) => child < size);
}

/** A site of `size` pages, each of which `pageOf` makes from its number. */
export function numbered(size, pageOf) {
  return (path) => {
    const id = numberIn(path);
    return id < size ? { id, ...pageOf(id) } : undefined;
  };
}

/** Checks the title in a page's record, and gives the page's number. */
export function titledPage({ url, title }, expected = titleOf) {
  const id = numberIn(url);
  assert.equal(title, expected(id));
  return id;
}
