import type { StoredCookie } from '../sync.ts';
import { readJson, type Tables } from './tables.ts';

type Entries = [id: string, value: string][];

export function writeCookies({ cookies }: Tables, changes: StoredCookie[]): void {
  for (const { domain, id, value } of changes) {
    const kept = new Map(readJson<Entries>(cookies, domain));
    if (value === undefined) kept.delete(id);
    else kept.set(id, value);
    if (kept.size === 0) cookies.removeSync(domain);
    else cookies.putSync(domain, JSON.stringify([...kept]));
  }
}

/** The cookies of a host's name and of its parent domains. */
export function readCookies({ cookies }: Tables, host: string): StoredCookie[] {
  return host.split('.').flatMap((_, index, labels) => {
    const domain = labels.slice(index).join('.');
    const entries = domain ? readJson<Entries>(cookies, domain) : undefined;
    return entries?.map(([id, value]) => ({ domain, id, value })) ?? [];
  });
}
