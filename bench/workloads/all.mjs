import { broad, urlList } from './broad.mjs';
import { csv } from './csv.mjs';
import { download, fetchers, startUp } from './fetching.mjs';
import { cluster, fleet } from './fleet.mjs';
import { dashboard, graph, million } from './graph.mjs';
import { inputs } from './inputs.mjs';
import { fields, markdown, site, siteTls } from './real-site.mjs';
import { render } from './render.mjs';

/**
 * Each has a `title`, the Debian packages that it `needs`, and `long` if it runs only when named. Its `setUp` starts
 * the servers and gives `contenders` (see harness/measure.mjs), the table's `columns` and a `note`.
 */
export const WORKLOADS = {
  site,
  'site-tls': siteTls,
  fields,
  markdown,
  graph,
  million,
  fleet,
  cluster,
  dashboard,
  broad,
  'url-list': urlList,
  csv,
  render,
  fetchers,
  download,
  'start-up': startUp,
  inputs,
};
