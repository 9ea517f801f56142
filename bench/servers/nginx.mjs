import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { count } from '../harness/checks.mjs';
import { locate } from '../harness/set-up.mjs';
import { freePort, LOOPBACK, startDaemon } from './daemon.mjs';

/** Serves a folder. With `secure`, it speaks TLS and HTTP/2, and sends a file's `.gz` copy to those who accept gzip. */
export async function serveFolder({ folder, defer }, root, { secure = false } = {}) {
  const home = mkdtempSync(join(folder, 'nginx-'));
  const port = await freePort();
  const certificate = secure ? makeCertificate(home) : undefined;
  const log = join(home, 'access.log');
  writeFileSync(join(home, 'nginx.conf'), configuration(root, port, secure));
  defer(await startDaemon([locate('nginx'), '-p', home, '-c', 'nginx.conf', '-e', 'stderr'], port, home));
  return {
    url: `${secure ? 'https' : 'http'}://${LOOPBACK}:${port}/`,
    certificate,
    /** Counts the HTML pages that were served, by path. Its `wire` says how the last one went out. */
    takeHits() {
      const hits = new Map();
      for (const line of readFileSync(log, 'latin1').split('\n')) {
        const [method, status, type, protocol, coding, path] = line.split('\t');
        if (method !== 'GET' || status !== '200' || type !== 'text/html') continue;
        count(hits, path);
        hits.wire = coding === 'gzip' ? `${protocol}, gzip` : protocol;
      }
      truncateSync(log);
      return hits;
    },
  };
}

function makeCertificate(home) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', 'key.pem'];
  const names = ['-subj', `/CN=${LOOPBACK}`, '-addext', `subjectAltName=IP:${LOOPBACK}`];
  execFileSync('openssl', ['req', '-x509', ...key, ...names, '-out', 'certificate.pem'], { cwd: home, stdio: 'pipe' });
  return join(home, 'certificate.pem');
}

function configuration(root, port, secure) {
  const tls = 'ssl_certificate certificate.pem; ssl_certificate_key key.pem; ssl_protocols TLSv1.2 TLSv1.3;';
  return `
    daemon off; master_process off; pid nginx.pid;
    events { worker_connections 1024; }
    http {
      ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path temp;`).join(' ')}
      types { text/html html; }
      default_type application/octet-stream;
      log_format hits '$request_method\t$status\t$sent_http_content_type\t$server_protocol\t$sent_http_content_encoding\t$request_uri';
      access_log access.log hits;
      log_not_found off;
      sendfile on; tcp_nopush on; keepalive_requests 1000000;
      server {
        listen ${LOOPBACK}:${port} ${secure ? `ssl http2; gzip_static on; ${tls}` : ';'}
        root "${root}";
      }
    }`;
}
