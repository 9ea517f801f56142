import { lazy } from '../../load.ts';
import { Fault } from '../fault.ts';

const ipaddr = lazy<typeof import('ipaddr.js')>('ipaddr.js');

/** Whether an IP address is anything but an ordinary one of the public internet. */
export function isPrivateAddress(address: string): boolean {
  const parsed = ipaddr().parse(address);
  const range = parsed.range();
  if (parsed.kind() === 'ipv4') return range !== 'unicast';
  const bytes = parsed.toByteArray();
  // These lead to the IPv4 address that they hold.
  const isTranslated = range === 'ipv4Mapped' || (range === 'rfc6052' && bytes[5] === 0);
  const inner = isTranslated ? bytes.slice(12) : range === '6to4' ? bytes.slice(2, 6) : undefined;
  if (inner) return ipaddr().fromByteArray(inner).range() !== 'unicast';
  const isGlobal = ((bytes[0] ?? 0) & 0xe0) === 0x20;
  return !isGlobal || range !== 'unicast';
}

/** Those of a host's addresses that a page may lead us to. Throws a `Fault` where there is none. */
export function publicAddresses(addresses: string[]): string[] {
  const allowed = addresses.filter((address) => !isPrivateAddress(address));
  if (allowed.length > 0) return allowed;
  const what = `${addresses[0]} is a private address, on a site that you did not name. Use --allow-private to contact it`;
  throw new Fault('PRIVATE_ADDRESS', what);
}
