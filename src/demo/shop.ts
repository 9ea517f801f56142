import { type Answer, html, json, type Section } from './section.ts';

const PAGE_SIZE = 4;

const PRODUCTS = (
  [
    ['Sugar crumb', 0.5, 'food', 'sweet'],
    ['Leaf cutter', 24.9, 'tools'],
    ['Aphid ranch', 1299, 'farming', 'sweet'],
    ['Tunnel lamp', 12, 'tools', 'home'],
    ['Fungus starter', 7.25, 'farming', 'food'],
    ['Trail marker', 3.1, 'tools'],
    ['Rain door', 89, 'home'],
    ['Seed cart', 149.99, 'tools', 'farming'],
    ['Honeydew jar', 5.75, 'food', 'sweet'],
    ['Royal chamber', 12_500, 'home'],
  ] as const
).map(([name, price, ...tags], index) => ({ id: index + 1, sku: `ANT-${101 + index}`, name, price, tags }));

function listPage(number: number): Answer | undefined {
  const products = number >= 1 ? PRODUCTS.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE) : [];
  if (products.length === 0) return undefined;
  const cards = products.map(
    ({ id, name }) =>
      `<li class="product"><h2>${name}</h2> ${id % 3 === 0 ? '<span class="badge">Sale</span>' : ''} <a href="/shop/${id}">Details</a></li>`,
  );
  const next = number * PAGE_SIZE < PRODUCTS.length ? `<a class="next" href="?page=${number + 1}">Next page</a>` : '';
  return html(`Shop, page ${number}`, `<ul>\n${cards.join('\n')}\n</ul>\n${next}`);
}

function productPage({ name, price, tags, sku }: (typeof PRODUCTS)[number]): Answer {
  return html(
    name,
    `<img class="main" src="/ant.svg" alt="" width="96">
<p class="price">${price.toLocaleString('en-US', { style: 'currency', currency: 'USD' })}</p>
<p>${tags.map((tag) => `<span class="tag">${tag}</span>`).join(' ')}</p>
<script type="application/ld+json">${JSON.stringify({ '@type': 'Product', name, sku })}</script>`,
  );
}

function apiPage(cursor: string): Answer {
  const from = Number.parseInt(Buffer.from(cursor, 'base64').toString(), 10) || 0;
  const to = from + PAGE_SIZE;
  return json({ items: PRODUCTS.slice(from, to), cursor: to < PRODUCTS.length ? btoa(String(to)) : null });
}

/** Paged lists, a page for each product, and the same products as a JSON API with a cursor. */
export const shop: Section = ({ url: { pathname, searchParams } }) => {
  if (pathname === '/shop/') return listPage(Number(searchParams.get('page') ?? 1));
  if (pathname === '/api/products') return apiPage(searchParams.get('cursor') ?? '');
  const product = PRODUCTS.find(({ id }) => pathname === `/shop/${id}`);
  return product && productPage(product);
};
