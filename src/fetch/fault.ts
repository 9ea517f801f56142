import { type ErrorCode, messageOf } from '../errors.ts';

interface FaultDetails {
  cause?: unknown;
  /**
   * The request came to nothing, for a reason that a new connection, or one with HTTP/1.1, does not have. With
   * `requeue`, the server was only busy with requests that came first.
   */
  remedy?: 'resend' | 'requeue' | 'http1';
  sent?: boolean;
  /** The proxy itself is at fault, whatever the site. */
  proxyIsDown?: boolean;
}

/** What went wrong on the wire. The client turns one that it cannot mend into a `CrawlError` that names the URL. */
export class Fault extends Error {
  readonly code: ErrorCode;
  readonly remedy: FaultDetails['remedy'];
  readonly proxyIsDown: boolean;
  /** The request may have reached the server. Left out, the exchange knows. */
  sent: boolean | undefined;
  status: number | undefined;

  constructor(code: ErrorCode, what: string, { cause, remedy, sent, proxyIsDown = false }: FaultDetails = {}) {
    super(what, { cause });
    this.code = code;
    this.remedy = remedy;
    this.sent = sent;
    this.proxyIsDown = proxyIsDown;
  }
}

/** The short name of a system's or OpenSSL's error. */
export function reasonOf(error: unknown): string {
  const { reason, code, syscall } = error as { reason?: string; code?: string; syscall?: string };
  return reason ?? (syscall && code ? code : messageOf(error));
}

/** The end of a message, which names its cause if there is one. */
export function because(cause: unknown): string {
  return cause ? ` (${reasonOf(cause)})` : '';
}

/** The fault that a TLS alert is. With TLS 1.3, a server turns a client down only after the handshake. */
export function tlsAlert(error: unknown): Fault | undefined {
  const { code = '', message = '' } = (error ?? {}) as NodeJS.ErrnoException;
  if (!code.startsWith('ERR_SSL_') || !/alert/i.test(code)) return undefined;
  const mend = /certificate|unknown ca/i.test(message) ? '. Give a client certificate that it accepts with --cert' : '';
  return new Fault('TLS', `the server refused the TLS connection${because(error)}${mend}`, { cause: error });
}
