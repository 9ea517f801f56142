import assert from 'node:assert/strict';
import { exactly } from '../harness/checks.mjs';
import { CONNECTIONS, crawl, crawlee, ONCE, scrapy, spiderRs, wget2 } from '../harness/contenders.mjs';
import { BESIDE_PEERS, figure } from '../harness/report.mjs';
import { FIELDS, MANUALS, serveManuals, surveyedPage } from '../sites/manuals.mjs';

const NEEDS = ['nginx', ...MANUALS];

const describe = ({ pages }) =>
  `${figure(pages.size)} pages of ${MANUALS.join(', ')} from nginx, over ${CONNECTIONS} connections.`;

function ours(server, flags, keyOf) {
  return {
    name: 'antcrawl',
    command: crawl(server.url, ...flags),
    server,
    check: exactly([...server.pages.keys()], keyOf),
  };
}

function extractingPeers(server, selectors) {
  const env = { FIELDS: JSON.stringify(selectors) };
  return [crawlee('fields', server, env), scrapy('fields', server, env)];
}

async function plainCrawl(bench, secure) {
  const server = await serveManuals(bench, { secure });
  const contenders = [
    ours(server, secure ? ['--cacert', server.certificate] : [], surveyedPage(server, 'title')),
    wget2(server),
    spiderRs(server),
    ...extractingPeers(server, { title: FIELDS.title }),
  ];
  return {
    contenders: contenders.map((contender) => ({
      ...contender,
      async check(run) {
        await contender.check?.(run);
        return { wire: run.hits.wire };
      },
    })),
    columns: { ...BESIDE_PEERS, Protocol: ({ wire }) => wire },
    note: `${describe(server)} Only antcrawl keeps its state on disk, and wget2 and spider-rs write no records.`,
  };
}

export const site = {
  title: 'A real site',
  needs: [...NEEDS, 'python3-scrapy', 'wget2'],
  setUp: (bench) => plainCrawl(bench, false),
};

export const siteTls = {
  title: 'The real site over TLS, HTTP/2 and gzip',
  needs: [...site.needs, 'openssl'],
  setUp: (bench) => plainCrawl(bench, true),
};

export const fields = {
  title: 'CSS fields from the real site',
  needs: [...NEEDS, 'python3-scrapy'],
  async setUp(bench) {
    const server = await serveManuals(bench);
    const flags = Object.entries(FIELDS).flatMap(([name, selector]) => ['--field', `${name}=${selector}`]);
    return {
      contenders: [
        ours(server, [...flags, '--follow', 'a[href]'], surveyedPage(server, ...Object.keys(FIELDS))),
        ...extractingPeers(server, FIELDS),
      ],
      columns: BESIDE_PEERS,
      note: `${describe(server)} The selectors are \`${Object.values(FIELDS).join('`, `')}\`.`,
    };
  },
};

export const markdown = {
  title: 'Markdown from the real site',
  needs: NEEDS,
  long: true,
  async setUp(bench) {
    const server = await serveManuals(bench);
    const pathOf = surveyedPage(server, 'title');
    const keyOf = (record) => {
      const path = pathOf(record);
      if (path) assert.ok(record.markdown, `${path} has no Markdown`);
      return path;
    };
    return {
      contenders: [{ ...ours(server, ['--markdown'], keyOf), runs: ONCE }, crawlee('markdown', server)],
      columns: BESIDE_PEERS,
      note: `${describe(server)} Crawlee has Readability on linkedom, and turndown.`,
    };
  },
};
