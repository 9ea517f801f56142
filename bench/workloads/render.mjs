import { assertRecords, range } from '../harness/checks.mjs';
import { crawl, crawlee } from '../harness/contenders.mjs';
import { BESIDE_PEERS } from '../harness/report.mjs';
import { serveSite } from '../servers/generated.mjs';
import { childrenOf, numbered, numberIn, page, titledPage } from '../sites/html.mjs';

/** As a single-page application does, it fetches its content, links included. */
const SHELL = `<!doctype html><title>Loading</title><div id="root"></div><script>
  fetch('/content' + location.pathname).then((response) => response.text()).then((html) => {
    root.innerHTML = html;
    document.title = root.querySelector('h1').textContent;
  });
</script>`;

function partlyScripted(size) {
  const full = (id) => page(id, childrenOf(id, size));
  const pages = numbered(size, (id) => ({ body: id % 10 === 5 ? SHELL : full(id) }));
  return (path) => (path.startsWith('/content/') ? { body: full(numberIn(path)) } : pages(path));
}

export const render = {
  title: 'A site where a tenth of the pages need JavaScript',
  needs: ['chromium'],
  async setUp(bench) {
    const size = bench.scaled(200);
    const site = await serveSite(bench, partlyScripted(size));
    const server = { ...site, url: `${site.url}0` };
    // A browser may fetch a shell a second time, so only the records must be exact.
    const check = ({ cwd }) => assertRecords(cwd, range(size), titledPage);
    return {
      contenders: [
        { name: 'antcrawl', command: crawl(server.url, '--render', 'auto'), server, check },
        { ...crawlee('render', server), check },
      ],
      columns: BESIDE_PEERS,
      note: "`--render auto` beside Crawlee's PlaywrightCrawler, on the same Chromium and with the same records. The memory leaves out the browser's.",
    };
  },
};
