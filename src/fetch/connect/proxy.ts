import { basicAuth, type Credentials, credentialsOf } from '../auth/basic-auth.ts';
import { Fault } from '../fault.ts';
import { type Endpoint, endpointOf } from '../site.ts';

const FIRST_REST_MS = 1000;
const MAX_REST_MS = 120_000;

/** A proxy, and how it has been doing. */
export class ProxyServer {
  readonly href: string;
  /** Its address without the password, for messages. */
  readonly label: string;
  readonly scheme: 'http' | 'https' | 'socks';
  readonly endpoint: Endpoint;
  readonly credentials: Credentials | undefined;
  readonly authorization: string | undefined;
  /** It has carried a response since it last failed. */
  isProven = false;
  restsUntilMs = 0;
  #restMs = 0;

  constructor(href: string) {
    const url = new URL(href);
    this.href = href;
    this.label = `${url.protocol}//${url.host}`;
    this.scheme = url.protocol === 'http:' ? 'http' : url.protocol === 'https:' ? 'https' : 'socks';
    this.endpoint = endpointOf(url);
    this.credentials = credentialsOf(url);
    this.authorization = this.credentials && basicAuth(this.credentials);
  }

  /** After a rest one request tries it, while the others stay away for twice as long, unless that one succeeds. */
  chosen(): void {
    if (this.#restMs === 0) return;
    this.#restMs = Math.min(2 * this.#restMs, MAX_REST_MS);
    this.restsUntilMs = performance.now() + this.#restMs;
  }

  worked(): void {
    this.isProven = true;
    this.#restMs = this.restsUntilMs = 0;
  }

  failed(): void {
    this.isProven = false;
    this.#restMs ||= FIRST_REST_MS;
    this.restsUntilMs = performance.now() + this.#restMs;
  }
}

/** What it means that a proxy answered with `status` in the site's place. */
export function proxyFault({ label, credentials }: ProxyServer, status: number): Fault {
  const refusal = credentials ? 'refused the name and password' : 'wants a name and password in its URL';
  const what = status === 407 ? refusal : 'could not or would not reach the site';
  return new Fault('PROXY', `the proxy ${label} ${what} (status ${status})`, {
    sent: false,
    proxyIsDown: status === 407,
  });
}
