import { expect, it } from 'vitest';
import { isShell, isUnfilled } from '../../src/render/shell.ts';

const bundle = '<script type="module" src="/assets/index-4f2a.js"></script>';
const prose = `<p>${'Ants build nests in the soil. '.repeat(50)}</p>`;
const menu = '<a href="/a">All of our departments</a>'.repeat(80);
const analytics =
  '<script async src="https://www.googletagmanager.com/gtag/js?id=1"></script><script>window.dataLayer = []</script>';

it.each(
  Object.entries({
    React: `<!doctype html><title>Shop</title>${bundle}<body><div id="root"></div>`,
    Vue: `<noscript>This site doesn't work properly without JavaScript enabled.</noscript><div id=app></div>${bundle}`,
    Angular: `<body><app-root>Loading…</app-root>${bundle}`,
    Next: `<div id="__next"><div class="spinner"><img src=s.gif></div></div><script type="application/json">{"a":"${prose}"}</script>${bundle}`,
    'a plea for JavaScript': `<h1>Shop</h1><p>Please enable JavaScript to continue.</p>${bundle}`,
    'a header and a footer': `<header>${menu}</header><div id="root"> <!-- <p>app</p> --> </div><footer>${prose}</footer>${bundle}`,
    'the same in divs': `<div class="navbar">${menu}</div><main></main><div id="footer">${prose}</div>${bundle}`,
    'an empty list': `<h1>Products</h1><ul id="list"></ul>${bundle}`,
    'document.write': '<h1>Quotes</h1><script>for (const q of quotes) document.write(q)</script>',
    'a template': `<div id="app"><h1>{{ product.name }}</h1></div>${bundle}`,
    'a redirect': '<p>Redirecting</p><script>location.href = "/new"</script>',
    'a custom element': `<h1>Shop</h1><product-list></product-list>${bundle}`,
  }),
)('takes %s for a shell', (_, html) => expect(isShell(html)).toBe(true));

it.each(
  Object.entries({
    'a short page': '<title>Hi</title><h1>Hello</h1>',
    'an empty page': '<title>Hi</title><div id="root"></div>',
    'a short page with a script': `<h1>Contact</h1><p>Write to us.</p><div class="clear"></div>${bundle}`,
    'only analytics': `<img src="/photo.jpg"><div id="ad"></div>${analytics}`,
    'only data': '<div id="root"></div><script type="application/ld+json">{}</script>',
    'a page that the server rendered': `<div id="__next"><h1>Ant farm</h1><p>12.00</p></div>${bundle}`,
    'an article with a widget': `${prose}<div id="app"></div><noscript>Please enable JavaScript</noscript>${bundle}`,
    'endless nesting': `${'<div>'.repeat(100_000)}${bundle}`,
  }),
)('takes %s for no shell', (_, html) => expect(isShell(html)).toBe(false));

it('takes a page for filled once its root has any text', () => {
  const writer = '<script>root.innerHTML = name</script>';
  expect(['', 'Loading...', 'Ada'].map((text) => isUnfilled(`<div id=root>${text}</div>${writer}`))).toEqual([
    true,
    true,
    false,
  ]);
});
