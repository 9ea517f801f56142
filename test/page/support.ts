import { existsSync, readdirSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { Page } from '../../src/page/page.ts';

export const URL_OF_PAGE = 'http://site.test/dir/page';

/** Strings are taken as Latin-1 inside an array, and as UTF-8 alone. */
export function pageOf(body, { type = 'text/html', headers = {}, ...rest } = {}) {
  const bytes = Array.isArray(body)
    ? Buffer.concat(body.map((part) => Buffer.from(part, 'latin1')))
    : Buffer.from(body);
  return new Page({
    url: URL_OF_PAGE,
    status: 200,
    headers: { 'content-type': type, ...headers },
    httpVersion: '1.1',
    contentType: type.split(';')[0],
    body: bytes,
    bytes: bytes.length,
    redirects: [],
    attempts: 1,
    timings: { dnsMs: 0, connectMs: 0, firstByteMs: 0, totalMs: 0 },
    ...rest,
  });
}

export const parse5Tree = (html) => parse(html, { treeAdapter: adapter });

/** Everything about a tree, as text. It also checks the links between the nodes. */
export function dump(node) {
  if (!node.children) return `${node.type}(${node.data})`;
  node.children.forEach((child, i, all) => {
    if (child.parent !== node || child.prev !== (all[i - 1] ?? null) || child.next !== (all[i + 1] ?? null)) {
      throw new Error(`a child of ${node.name} is badly linked`);
    }
  });
  const attributes = (node.attributes ?? []).map(
    ({ prefix, name, value }) => `${prefix ? `${prefix}:` : ''}${name}=${value}`,
  );
  return `<${node.namespace ?? node['x-mode']} ${node.name} ${attributes}>${node.children.map(dump).join('')}</>`;
}

const NAMES =
  `a a a A area base BASE title TITLE meta script script style textarea xmp iframe noembed noframes noscript plaintext
  template svg svg math mi desc foreignObject annotation-xml g select option optgroup frameset frame html head body table
  tbody tr td th caption colgroup col p div span li ul dd h1 b i font nobr pre form input button br img image a-b é`.split(
    /\s+/,
  );
const ATTRIBUTES = [
  ...[
    ' href=/x',
    ' href="/y?a=1&amp;b&copy=2"',
    " HREF = '/z>'",
    ' href',
    ' href=""',
    ' href="/é\0"',
    ' src="/s"',
    '/',
  ],
  ...[
    ' title="<a href=/no>"',
    ` b=c="d>`,
    ' "',
    " x='",
    ' =',
    '\r\nhref="/r"',
    ' type=hidden',
    ' color=red',
    ' viewbox=1',
  ],
  ...[' http-equiv=Refresh content="0;url=/m"', ' encoding="text/html"', ' xlink:role=t', ' constructor=1', '\f'],
];
const PIECES = [
  ...[
    'x',
    'é中',
    ' ',
    '\n',
    '\r\n',
    '\r',
    '\0',
    '&amp;',
    '&#32;',
    '&#13;',
    '&notit;',
    '&',
    '<',
    '>',
    '</',
    '</>',
    '</ x>',
    '"',
  ],
  ...[
    '<!--',
    '-->',
    '--!>',
    '<!-->',
    '<!--->',
    '-',
    '<!',
    '<?x?>',
    '<![CDATA[',
    ']]>',
    '<!doctype html>',
    '<a',
    '</script',
  ],
  '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">',
];

const name = fc.constantFrom(...NAMES);
const attributes = fc.array(fc.constantFrom(...ATTRIBUTES), { maxLength: 2 }).map((list) => list.join(''));
const { piece } = fc.letrec((tie) => ({
  piece: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...PIECES),
    fc.tuple(name, attributes).map(([tag, rest]) => `<${tag}${rest}>`),
    name.map((tag) => `</${tag}>`),
    fc.nat(99).map((n) => `<a href="/${n}">`),
    fc
      .tuple(name, attributes, fc.array(tie('piece'), { maxLength: 3 }))
      .map(([tag, rest, inside]) => `<${tag}${rest}>${inside.join('')}</${tag}>`),
  ),
}));

/** Markup made of the pieces on which parsers differ. */
export const tagSoup = fc.array(piece, { maxLength: 16, size: 'max' }).map((pieces) => pieces.join(''));

export const SOUP_RUNS = { seed: 7, numRuns: Number(process.env.SOUP_RUNS ?? 10_000) };

const MANUALS = ['python3.11/html', 'postgresql-doc-15/html', 'apache2-doc/manual'].map(
  (dir) => `/usr/share/doc/${dir}`,
);

/** Pages of Debian's manuals, where they are installed: a sample, or all of them with ALL_PAGES=1. */
export const manualPages = MANUALS.filter((dir) => existsSync(dir))
  .flatMap((dir) => readdirSync(dir, { recursive: true }).map((file) => `${dir}/${file}`))
  .filter((file) => file.endsWith('.html'))
  .sort()
  .filter((_, i) => process.env.ALL_PAGES || i % 60 === 0);
