import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { manualPages, pageOf } from './support.ts';

const markdown = (html) => pageOf(html).markdown();
const prose = (word) => `<p>${`${word} is one of the words that this paragraph is made of. `.repeat(12)}</p>`;

describe('writing', () => {
  test.each([
    ['headings lose their permalinks', '<h2><a href=#a>Use</a><br>it<a href=#a>¶</a></h2>', '## Use it'],
    ['emphasis hugs its text', 'a<b> b </b><i></i><i>c</i><i>d</i> <del>e</del>', 'a **b** *cd* ~~e~~'],
    ['emphasis that Markdown would show as stars is left out', '<b>注意：</b>内容', '注意：内容'],
    [
      'links and images are absolute',
      '<base href=/b/><a href="x(1)#f"><img src=data:, data-src=i.png alt="[a]"></a>',
      '[![\\[a\\]](http://site.test/b/i.png)](http://site.test/b/x\\(1\\)#f)',
    ],
    ['exponents stay exponents', '2<sup>53</sup>', '2<sup>53</sup>'],
    ['script links are only text', '<a href="javascript:go()">go</a>', 'go'],
    [
      'a link around blocks links each',
      '<a href=/x><h3>a</h3><p>b</p></a>',
      '### [a](http://site.test/x)\n\n[b](http://site.test/x)',
    ],
    [
      'lists nest and keep their numbers',
      '<ol start=9><li>a<ul><li>b</ul><li><p>c<pre>d\ne</pre></ol>',
      '9. a\n   - b\n10. c\n\n    ```\n    d\n    e\n    ```',
    ],
    ['quotes hold blocks', '<blockquote><p>a<p>b<br>c</blockquote>', '> a\n>\n> b  \n> c'],
    [
      'code keeps its backticks',
      '<code>a`b</code><pre class=lang-md>```\n*</pre>',
      '`` a`b ``\n\n````md\n```\n*\n````',
    ],
    [
      'code loses line numbers and buttons',
      '<div class=highlight-c><pre><button>Copy</button><span class=linenos>1</span>a<br>  b</pre></div>',
      '```c\na\n  b\n```',
    ],
    ['a signature is code', '<dl><dt class="sig py">f(<em>*a</em>)<a href=#f>¶</a><dd>Does.</dl>', '`f(*a)`\n\nDoes.'],
    [
      'tables keep their columns',
      '<table><tr><th>a<th>b<tr><td rowspan=2>c|d<td><p>e<p>f<tr><td>g</table>',
      '| a | b |\n| --- | --- |\n| c\\|d | e<br>f |\n|  | g |',
    ],
    ['a table that holds code becomes blocks', '<table><tr><td>a<td><pre>b</pre></table>', 'a\n\n```\nb\n```'],
    [
      'text stays text',
      '<p># *a* _b_ c_d [e](f) &lt;g> &amp;amp; \\<p>1. h!<a href=/i>i</a>',
      '\\# \\*a\\* \\_b\\_ c_d \\[e\\](f) \\<g> \\&amp; \\\\\n\n1\\. h\\![i](http://site.test/i)',
    ],
    ['what is not shown is left out', '<p>a<span hidden>b</span><script>c</script><p style="display: none">d', 'a'],
    ['a page without a body is empty', '<frameset><frame src=a></frameset>', ''],
  ])('%s', (_, html, expected) => expect(markdown(html)).toBe(expected));

  test('other text is kept, and other bodies give nothing', () => {
    const of = (type) => pageOf('[1]', { type }).markdown();
    expect(['text/markdown', 'application/json', 'image/png'].map(of)).toEqual(['[1]', '```json\n[1]\n```', '']);
  });
});

describe('the main content', () => {
  const menu = `<div>${'<a href=/m>OUT of the menu</a> '.repeat(30)}</div>`;

  test.each([
    [
      'leaves out menus, sharing and longer comments',
      `${menu}<div>${prose('IN1')}<div class=shareBar>OUT</div></div><div id=comments>${prose('OUT').repeat(9)}</div>`,
      1,
    ],
    [
      'has the paragraphs before a fold',
      `${menu}<div>${prose('IN1')}<div class=more>${prose('IN2').repeat(9)}</div></div>`,
      2,
    ],
    ['has its headline', `<div><h1>IN1</h1>${menu}</div><div>${prose('IN2')}</div>`, 2],
    [
      'may be split over like blocks',
      `${menu}<div><div class=text>${prose('IN1').repeat(9)}</div><div class=ad>OUT</div><div class=text>${prose('IN2')}</div></div>`,
      2,
    ],
    [
      'may sit in a wrapper that sounds like furniture',
      `<div class=sidebar-layout><nav>OUT</nav><div>${prose('IN1')}</div></div>`,
      1,
    ],
    [
      'keeps sections whose subject sounds like furniture',
      `<section id=a><h1>IN1</h1>${prose('IN2')}<section id=comments><h2>IN3</h2></section></section>`,
      3,
    ],
    [
      'keeps a section that is mostly links, under a signature',
      `<div>${prose('IN1')}<section><h3><code>IN2</code></h3><a href=a>Alias of IN3</a></section></div>`,
      3,
    ],
    [
      'is all of an index',
      '<header><a href=/>OUT</a></header><h1>IN1</h1><div><a href=a>IN2</a></div><p>IN3</p><footer>OUT</footer>',
      3,
    ],
    ['is in noscript where there is nothing else', `<div id=app></div><noscript>${prose('IN1')}</noscript>`, 1],
  ])('%s', (_, html, parts) => {
    const found = new Set(markdown(html).match(/IN\d|OUT/g));
    expect([...found]).toEqual(Array.from({ length: parts }, (_, i) => `IN${i + 1}`));
  });

  test.skipIf(manualPages.length === 0)(
    'of a manual has every heading, signature and code block',
    { timeout: 600_000 },
    () => {
      const letters = (text) => text.replace(/\]\(http(?:\\.|[^)])*\)|<\/?su[bp]>|[^\p{L}\d]/gu, '');
      for (const file of manualPages) {
        const page = pageOf(readFileSync(file));
        const written = letters(page.markdown());
        const { $ } = page;
        $('.sphinxsidebar, .related, .mobile-nav, .navheader, .navfooter, #quickview, .linenos').remove();
        const missing = $('h1, h2, h3, h4, dt.sig, pre')
          .toArray()
          .map((element) => $(element).text());
        expect(
          missing.filter((text) => !written.includes(letters(text))),
          file,
        ).toEqual([]);
      }
    },
  );
});
