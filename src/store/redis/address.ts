import { CrawlError } from '../../errors.ts';

export interface RedisAddress {
  host: string;
  port: number;
  db: number;
  tls: boolean;
  username: string | undefined;
  password: string | undefined;
  /** The URL without its user and password. */
  shown: string;
}

export function parseAddress(state: string): RedisAddress {
  try {
    const url = new URL(state);
    const db = /^\/?(\d*)\/?$/.exec(url.pathname)?.[1];
    if (db !== undefined && url.hostname && !url.hash && !url.search) {
      const port = Number(url.port || 6379);
      return {
        host: url.hostname.replace(/^\[|\]$/g, ''),
        port,
        db: Number(db),
        tls: url.protocol === 'rediss:',
        username: decodeURIComponent(url.username) || undefined,
        password: decodeURIComponent(url.password) || undefined,
        shown: `${url.protocol}//${url.hostname}:${port}${Number(db) ? `/${db}` : ''}`,
      };
    }
  } catch {
    // The parser's own error would show the password.
  }
  throw new CrawlError(
    'INVALID_OPTIONS',
    'A Redis state is written redis://USER:PASSWORD@HOST:PORT/DATABASE, or rediss:// for TLS. Only the host is ' +
      'needed. Percent-encode any of / ? # % in the password.',
  );
}
