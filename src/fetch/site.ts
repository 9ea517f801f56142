/** What scope and trust go by: the host name without `www.`, and any port but the default. http and https are alike. */
export function siteOf(url: URL): string {
  const { host } = url;
  return host.startsWith('www.') ? host.slice(4) : host;
}

/** Whether secrets that were given for `from` may go to `to`: within one site, and never from https to http. */
export function sharesSecrets(from: URL, to: URL): boolean {
  return siteOf(from) === siteOf(to) && (from.protocol === 'http:' || to.protocol === 'https:');
}

/** Where to connect. An IPv6 address has no brackets. */
export interface Endpoint {
  host: string;
  port: number;
}

export function endpointOf({ hostname, port, protocol }: URL): Endpoint {
  const defaultPort = protocol === 'https:' ? 443 : protocol === 'http:' ? 80 : 1080;
  return { host: hostname.startsWith('[') ? hostname.slice(1, -1) : hostname, port: port ? Number(port) : defaultPort };
}
