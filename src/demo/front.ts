import { type Answer, html, redirect, type Section } from './section.ts';

const HOME = `<p>A small site to try antcrawl on.</p>
<ul>
<li><a href="/shop/">A shop</a>, which also has a JSON API at /api/products</li>
<li><a href="/people/ada">A colony</a> whose members follow each other</li>
<li><a href="/members/">Pages for members</a>, behind a login</li>
<li><a href="/gbk">A page in GBK</a></li>
<li><a href="/flaky">A page that fails every other time</a></li>
<li><a href="/moved">A page that has moved</a></li>
<li><a href="/missing">A broken link</a></li>
<li><a href="/nursery">A page that robots.txt forbids</a></li>
</ul>`;

const ANT = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 48 24">
<path d="M24 12l-8 10m8-10v10m0-10l8 10M38 10l6-8" stroke="#000"/>
<circle cx="11" cy="12" r="8"/><circle cx="24" cy="12" r="5"/><circle cx="35" cy="11" r="6"/></svg>`;

/** 蚂蚁之家, "home of the ants". */
const GBK_TITLE = Buffer.from('c2ecd2cfd6aebcd2', 'hex').toString('latin1');

const PAGES: Record<string, Answer> = {
  '/': html('The Anthill', HOME),
  '/about': html('About the Anthill', '<p>This page was once at /moved.</p>'),
  '/moved': redirect('/about'),
  '/nursery': html('The nursery', '<p>Crawlers are asked to keep out.</p>'),
  '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /nursery\n' },
  '/ant.svg': { headers: { 'content-type': 'image/svg+xml' }, body: ANT },
  '/gbk': {
    headers: { 'content-type': 'text/html' },
    body: Buffer.from(`<!doctype html><meta charset="gbk"><title>${GBK_TITLE}</title><h1>${GBK_TITLE}</h1>`, 'latin1'),
  },
};

/** The home page, and the troubles that a crawler meets on real sites. */
export function front(): Section {
  let flakyVisits = 0;
  return ({ url: { pathname } }) => {
    if (pathname !== '/flaky') return PAGES[pathname];
    return flakyVisits++ % 2 === 0 ? html('Something broke', '', 500) : html('Worth a second try', '');
  };
}
