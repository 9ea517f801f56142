import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { certificate } from '../support/certificate.ts';
import { scratch, start } from '../support/cli.ts';
import { lacks } from '../support/programs.ts';
import { listen, upTo } from '../support/site.ts';
import { fetcher } from './support.ts';

async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

it.skipIf(lacks('nginx'))('gets whole pages from an nginx that allows few streams and few requests', async () => {
  const [cwd, port, { certFile, keyFile }] = [scratch(), await freePort(), certificate()];
  const text = upTo(6000).join(' ');
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${cwd};`);
  writeFileSync(join(cwd, 'index.html'), text);
  writeFileSync(
    join(cwd, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http { access_log off; ${temporary.join(' ')} server {
      listen 127.0.0.1:${port} ssl http2; ssl_certificate ${certFile}; ssl_certificate_key ${keyFile};
      root ${cwd}; keepalive_requests 7; http2_max_concurrent_streams 4;
    } }`,
  );
  start('nginx', ['-p', cwd, '-e', 'stderr', '-c', 'nginx.conf'], { env: { PATH: `${process.env.PATH}:/usr/sbin` } });
  const { fetch } = fetcher({ cacert: certFile, hostConcurrency: 64 });
  const url = `https://127.0.0.1:${port}/`;
  await vi.waitUntil(() => fetch(url).catch(() => false), 20_000);
  const pages = await Promise.all(upTo(200).map(() => fetch(url)));
  expect(pages.filter((page) => page.text === text && page.httpVersion === '2.0')).toHaveLength(200);
});
