import type { Resolver } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { lazy } from '../../load.ts';
import type { Resolution } from '../../options/request-kinds.ts';
import { BoundedMap } from '../bounded-map.ts';
import { Fault, reasonOf } from '../fault.ts';

const dns = lazy<typeof import('node:dns')>('node:dns');

const HOSTS_FILE =
  process.platform === 'win32' ? `${process.env.SystemRoot}\\System32\\drivers\\etc\\hosts` : '/etc/hosts';
const MAX_CACHED_NAMES = 10_000;
const CACHE_MS = 60_000;
/** How long the first family's answer waits for the other's (RFC 8305). */
const OTHER_FAMILY_MS = 50;
/** libuv runs no more than this at once, and queues the rest. */
const SYSTEM_LOOKUPS = 2;

/** The addresses that are known without a look-up: an IP literal, `--resolve` and `localhost`. */
export function fixedAddresses(host: string, port: number, resolve: readonly Resolution[]): string[] | undefined {
  if (isIP(host)) return [host];
  const given = (name: string) => resolve.find((entry) => entry.host === name && entry.port === port)?.addresses;
  return given(host) ?? given('*') ?? (/(^|\.)localhost\.?$/.test(host) ? ['127.0.0.1', '::1'] : undefined);
}

/**
 * Looks names up in the hosts file and then with the name servers, which any number of look-ups can ask at once.
 * The system's resolver, with its few threads, comes last: it alone knows search domains, mDNS and a VPN's names.
 */
export class Dns {
  readonly #cache = new BoundedMap<string, { addresses: Promise<string[]>; expiresAtMs: number }>(MAX_CACHED_NAMES);
  #hosts: Map<string, string[]> | undefined;
  #resolver: Resolver | undefined;
  #systemLookups = 0;

  /** At least one address, in the order to try them. Rejects with a `Fault`. */
  async lookup(host: string): Promise<string[]> {
    this.#hosts ??= readHosts();
    const listed = this.#hosts.get(host.replace(/\.$/, ''));
    if (listed) return listed;
    let entry = this.#cache.get(host);
    if (!entry || entry.expiresAtMs < performance.now()) {
      entry = { addresses: this.#ask(host), expiresAtMs: performance.now() + CACHE_MS };
      this.#cache.set(host, entry);
    }
    try {
      return await entry.addresses;
    } catch (cause) {
      this.#cache.delete(host);
      throw new Fault('DNS', `no address was found for ${host} (${reasonOf(cause)})`, { cause });
    }
  }

  /** Ends the look-ups that nobody waits for any more, which would keep the process alive. */
  cancel(): void {
    this.#resolver?.cancel();
  }

  async #ask(host: string): Promise<string[]> {
    if (!host.includes('.') || host.endsWith('.local')) return this.#askSystem(host);
    try {
      return await this.#askServers(host);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // A list of dead hosts must not queue up for a second opinion.
      const isBusy = this.#systemLookups >= SYSTEM_LOOKUPS && code !== 'ECONNREFUSED';
      if (isBusy || code === 'ECANCELLED') throw error;
      return this.#askSystem(host);
    }
  }

  async #askServers(host: string): Promise<string[]> {
    if (!this.#resolver) {
      this.#resolver = new (dns().promises.Resolver)({ timeout: 1500, tries: 2 });
      this.#resolver.setServers(dns().getServers());
    }
    const queries = [this.#resolver.resolve4(host), this.#resolver.resolve6(host)];
    const answers: string[][] = [[], []];
    const noted = queries.map(async (query, index) => {
      answers[index] = await query;
      if (answers[index].length === 0) throw Object.assign(new Error('ENODATA'), { code: 'ENODATA' });
    });
    await Promise.any(noted).catch(({ errors }: AggregateError) => Promise.reject(errors[0]));
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, OTHER_FAMILY_MS);
      Promise.allSettled(noted).then(() => resolve(clearTimeout(timer)));
    });
    const [[firstV4, ...v4] = [], [firstV6, ...v6] = []] = answers;
    return [firstV4, firstV6, ...v4, ...v6].filter((address) => address !== undefined);
  }

  async #askSystem(host: string): Promise<string[]> {
    this.#systemLookups++;
    try {
      return (await dns().promises.lookup(host, { all: true })).map(({ address }) => address);
    } finally {
      this.#systemLookups--;
    }
  }
}

function readHosts(): Map<string, string[]> {
  const hosts = new Map<string, string[]>();
  let text: string;
  try {
    text = readFileSync(HOSTS_FILE, 'latin1');
  } catch {
    return hosts;
  }
  for (const line of text.toLowerCase().split('\n')) {
    const [address = '', ...names] = line.replace(/#.*/, '').trim().split(/\s+/);
    if (isIP(address)) for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  return hosts;
}
