// Inputs that nothing is tuned to, most at two sizes, to show that time grows in step with size.
import assert from 'node:assert/strict';
import { exactly, range } from '../harness/checks.mjs';
import { crawl, ONCE } from '../harness/contenders.mjs';
import { figure, MEMORY, RATE, times } from '../harness/report.mjs';
import { serveSite } from '../servers/generated.mjs';
import { childrenOf, numbered, PROSE, page, titledPage } from '../sites/html.mjs';
import { serveManuals, surveyedPage } from '../sites/manuals.mjs';

const OTHER_MANUAL = 'sqlite3-doc';
const GROWTH = 4;

const MODES = {
  plain: [],
  fields: ['--field', 'title=title', '--field', 'lead=p', '--follow', 'a[href]'],
  Markdown: ['--markdown'],
};

const CHINESE = '网络爬虫读取网页，记录其中的链接。';
const CHINESE_IN_GBK = Buffer.from(
  'cdf8c2e7c5c0b3e6b6c1c8a1cdf8d2b3a3acbcc7c2bcc6e4d6d0b5c4c1b4bdd3a1a3',
  'hex',
).toString('latin1');

const tree = (size) => ({ pages: size, bodyOf: (id) => page(id, childrenOf(id, size)) });

function onePage(content) {
  const body = Buffer.from(page(0, [], content));
  return { pages: 1, bodyOf: () => body };
}

const longPage = (bytes) => onePage(PROSE.repeat(bytes / PROSE.length));
const nested = (depth) => onePage(`${'<div>'.repeat(depth)}${PROSE}${'</div>'.repeat(depth)}`);

/** The links lead to ten pages in turn, each time with another fragment, so that the time is the one page's. */
function manyLinks(links) {
  const hub = page(
    0,
    range(links).map((index) => `${1 + (index % 10)}#${index}`),
  );
  return { pages: 11, bodyOf: (id) => (id === 0 ? hub : page(id)) };
}

/** The links lead to as many pages. */
function fanOut(links) {
  const hub = page(0, range(links + 1).slice(1));
  return { pages: links + 1, bodyOf: (id) => (id === 0 ? hub : page(id)) };
}

/** Every other page leaves its charset to be detected. */
function gbk(size) {
  const bodyOf = (id) => {
    const content = `${id % 2 ? '' : '<meta charset="gbk">'}<p>${CHINESE_IN_GBK.repeat(200)}</p>`;
    return Buffer.from(page(id, childrenOf(id, size), content, CHINESE_IN_GBK + id), 'latin1');
  };
  return { pages: size, bodyOf, type: 'text/html', titleOf: (id) => CHINESE + id };
}

const GROWING = [
  { label: (bytes) => `a page of ${figure(bytes / 2 ** 20)} MB`, size: 30 * 2 ** 20, make: longPage },
  { label: (links) => `a page of ${figure(links)} links to 10 pages`, size: 100_000, make: manyLinks },
  { label: (links) => `a page of ${figure(links)} links to as many`, size: 100_000, make: fanOut, modes: ['plain'] },
  { label: (depth) => `nesting ${figure(depth)} deep`, size: 100_000, make: nested, mayRefuse: true },
  { label: (pages) => `${figure(pages)} pages in GBK`, size: 1000, make: gbk },
];

function inModes(label, server, check, modes = Object.keys(MODES)) {
  return modes.map((mode) => ({
    name: `antcrawl, ${label}, ${mode}`,
    command: crawl(server.url, ...MODES[mode]),
    limitSeconds: 120,
    runs: ONCE,
    server,
    check,
  }));
}

async function generated(bench, label, { pages, bodyOf, type, titleOf }, modes) {
  const site = await serveSite(
    bench,
    numbered(pages, (id) => ({ body: bodyOf(id), type })),
  );
  const check = exactly(range(pages), (record) => titledPage(record, titleOf));
  return inModes(label, { ...site, url: `${site.url}0` }, check, modes);
}

/** Input past a stated limit may be refused, as long as that is quick and says why. */
function orRefused(contender) {
  function check(run) {
    if (run.code === 0) return contender.check(run);
    assert.match(run.stderr, /TOO_LARGE/);
    return { outcome: 'refused' };
  }
  return { ...contender, endings: [0, 1], check };
}

export const inputs = {
  title: 'Small, large and odd inputs',
  needs: ['nginx', OTHER_MANUAL],
  async setUp(bench) {
    const contenders = await generated(bench, '10 pages', tree(10));
    for (const { label, size, make, modes, mayRefuse } of GROWING) {
      const atSize = (size) => generated(bench, label(size), make(size), modes);
      const small = await atSize(bench.scaled(size / GROWTH));
      const large = await atSize(bench.scaled(size / GROWTH) * GROWTH);
      const pairs = small.flatMap((smaller, mode) => [smaller, { ...large[mode], smaller: smaller.name }]);
      contenders.push(...(mayRefuse ? pairs.map(orRefused) : pairs));
    }
    const manual = await serveManuals(bench, { packages: [OTHER_MANUAL] });
    contenders.push(...inModes(OTHER_MANUAL, manual, exactly([...manual.pages.keys()], surveyedPage(manual, 'title'))));
    return {
      contenders,
      columns: {
        Pages: RATE.Pages,
        Seconds: RATE.Seconds,
        ...MEMORY,
        [`Time at ${GROWTH} times the size`]: ({ seconds, smaller }, rows) =>
          times(seconds / rows.find(({ name }) => name === smaller)?.seconds),
        Outcome: ({ outcome }) => outcome ?? 'right',
      },
    };
  },
};
