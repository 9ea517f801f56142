import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { CrawlError, messageOf } from '../errors.ts';
import { packageFile } from '../paths.ts';
import type { Store } from '../store/store.ts';
import { Monitor } from './monitor.ts';
import { pageData } from './page-data.ts';

export interface Dashboard {
  url: string;
  close(): Promise<void>;
}

type Resource = [type: string, read: (monitor: Monitor) => string | Promise<string | Buffer>];
type Answer = [status: number, type: string, body: string | Buffer];

const { resolve } = createRequire(import.meta.url);
const own = (name: string): string => packageFile(`src/dashboard/page/${name}`);
const file = (type: string, name: string): Resource => [type, () => readFile(resolve(name))];

const RESOURCES = new Map<string, Resource>([
  ['/', file('text/html', own('index.html'))],
  ['/icon.svg', file('image/svg+xml', own('icon.svg'))],
  ['/style.css', file('text/css', own('style.css'))],
  ['/app.js', file('text/javascript', own('app.js'))],
  ['/charts.js', file('text/javascript', own('charts.js'))],
  ['/elements.js', file('text/javascript', own('elements.js'))],
  ['/uplot.css', file('text/css', 'uplot/dist/uPlot.min.css')],
  ['/uplot.js', file('text/javascript', 'uplot/dist/uPlot.esm.js')],
  ['/data.json', ['application/json', pageData]],
  [
    '/metrics',
    [
      'text/plain; version=0.0.4',
      async ({ sight, problem }) => (await import('./metrics.ts')).metricsText(problem ? undefined : sight.status),
    ],
  ],
]);

const HEADERS = {
  allow: 'GET',
  'cache-control': 'no-store',
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/** Any other name may be a site's own, pointed at loopback to read the page. The port is free, for SSH tunnels. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

async function answer({ method, url = '', headers }: IncomingMessage, monitor: Monitor): Promise<Answer> {
  if (!OWN_HOST.test(headers.host ?? '')) return [403, 'text/plain', 'Open the dashboard as 127.0.0.1 or localhost.\n'];
  if (method !== 'GET') return [405, 'text/plain', 'The dashboard only answers GET.\n'];
  const resource = RESOURCES.get(url.replace(/\?.*/, ''));
  if (!resource) return [404, 'text/plain', 'There is no such page.\n'];
  const [type, read] = resource;
  return [200, type, await read(monitor)];
}

/**
 * Serves a live page and /metrics on loopback. Port 0 is any that is free. `reopen` gives the crawl that has taken the
 * place of `store`'s, once that has been discarded.
 */
export async function serveDashboard(store: Store, port: number, reopen?: () => Promise<Store>): Promise<Dashboard> {
  const monitor = await Monitor.start(store, reopen);
  const server = createServer(async (request, response) => {
    const [status, type, body] = await answer(request, monitor).catch(
      (error): Answer => [500, 'text/plain', `${messageOf(error)}\n`],
    );
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (cause) {
    monitor.stop();
    const why = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE' ? `port ${port} is in use` : messageOf(cause);
    const message = `--dashboard: ${why}. Name another port, or none for any that is free.`;
    throw new CrawlError('INVALID_OPTIONS', message, { cause });
  }
  // A connection that cannot be accepted, for want of file handles, is no reason to end a crawl.
  server.on('error', () => {});
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async close() {
      monitor.stop();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
