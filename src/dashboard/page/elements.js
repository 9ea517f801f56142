export const byId = (id) => document.getElementById(id);

export const formatCount = (count) => count.toLocaleString('en', { maximumFractionDigits: count < 10 ? 1 : 0 });

/** Every element is made here, and strings become text nodes, so nothing crawled is ever read as markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const span = (className, text) => element('span', { className }, text);

/** A link for a web address, and text for anything else. */
export function linked(text) {
  if (!/^https?:\/\/[^\s…]+$/.test(text)) return element('span', { title: text }, text);
  const properties = { href: text, title: text, target: '_blank', rel: 'noreferrer' };
  return element('a', properties, text.replace(/^https?:\/\//, ''));
}

/** `columns` are pairs of a heading and a class. With no rows, the sentence `empty` stands in for the table. */
export function table(columns, rows, empty) {
  if (rows.length === 0) return element('p', { className: 'empty' }, empty);
  const cell = (tag, content, column) => {
    const [heading, className] = columns[column];
    const node = element(tag, { className }, typeof content === 'number' ? formatCount(content) : content);
    node.dataset.heading = heading;
    return node;
  };
  const row = (tag, cells) => element('tr', {}, ...cells.map((content, column) => cell(tag, content, column)));
  const headings = columns.map(([heading]) => heading);
  const body = element('tbody', {}, ...rows.map((cells) => row('td', cells)));
  return element('table', {}, element('thead', {}, row('th', headings)), body);
}

/** Replaces what an element holds, unless that is the same, or someone has selected text or is about to follow a link. */
export function fill(id, ...children) {
  const parent = byId(id);
  const selection = getSelection();
  if (!selection.isCollapsed && parent.contains(selection.anchorNode)) return;
  if (parent.querySelector('a:hover, a:focus-visible')) return;
  const next = parent.cloneNode();
  next.append(...children);
  if (!next.isEqualNode(parent)) parent.replaceChildren(...next.childNodes);
}
