import { BlockList, isIP } from 'node:net';
import { CrawlError, messageOf } from '../../errors.ts';
import { proxyUrl } from '../../options/request-kinds.ts';
import { type Endpoint, endpointOf } from '../site.ts';

/** Reads HTTP_PROXY, HTTPS_PROXY and NO_PROXY, in either case, and returns a function that gives a URL's proxy, or none. */
export function environmentProxy(env: NodeJS.ProcessEnv): (url: URL) => string[] {
  const read = (name: string) => (env[name.toLowerCase()] || env[name] || '').trim();
  const addresses = { HTTP_PROXY: read('HTTP_PROXY'), HTTPS_PROXY: read('HTTPS_PROXY') };
  const exemptions = read('NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(toExemption);
  return (url) => {
    const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
    if (addresses[name] === '' || exemptions.some((isExempt) => isExempt(endpointOf(url)))) return [];
    try {
      return [proxyUrl(addresses[name])];
    } catch (error) {
      throw new CrawlError('INVALID_OPTIONS', `${name}: ${messageOf(error)}`);
    }
  };
}

/** An entry is `*`, a domain with its subdomains, an address or a CIDR range, and may end in a port. */
function toExemption(entry: string): (endpoint: Endpoint) => boolean {
  if (entry === '*') return () => true;
  const [, name = entry, onlyPort] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  const [address = '', prefix] = name.split('/');
  const covers = isIP(address) ? inRange(address, prefix) : inDomain(name.replace(/^\*?\.|\.$/g, ''));
  return ({ host, port }) => (onlyPort === undefined || Number(onlyPort) === port) && covers(host);
}

function inDomain(domain: string): (host: string) => boolean {
  return (host) => !isIP(host) && `.${host.replace(/\.$/, '')}`.endsWith(`.${domain}`);
}

function inRange(address: string, prefix: string | undefined): (host: string) => boolean {
  const familyOf = (ip: string) => (isIP(ip) === 6 ? 'ipv6' : 'ipv4');
  const maxBits = familyOf(address) === 'ipv6' ? 128 : 32;
  const range = new BlockList();
  range.addSubnet(address, /^\d+$/.test(prefix ?? '') ? Math.min(Number(prefix), maxBits) : maxBits, familyOf(address));
  return (host) => isIP(host) !== 0 && range.check(host, familyOf(host));
}
