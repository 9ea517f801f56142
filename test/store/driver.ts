import { createHash, randomUUID } from 'node:crypto';
import type { Store } from '../../src/store/store.ts';
import type { Done, Job, SyncCall, SyncReply } from '../../src/store/sync.ts';

export const idOf = (name: string) => createHash('sha256').update(name).digest('base64url').slice(0, 22);

/** A job whose body is its name. */
export function job(name: string, fields: Partial<Job> = {}): Job {
  return { id: idOf(name), host: 'a.test', priority: 0, route: 'page', crashes: 0, body: name, ...fields };
}

export const jobs = (...names: string[]) => names.map((name) => job(name));

export function done(job: Job, fields: Partial<Done> = {}): Done {
  return { kind: 'done', job, page: true, records: [], found: [], level: 0, tally: {}, ...fields };
}

export const failed = (job: Job, code = 'DNS') =>
  ({ kind: 'failed', job, page: true, code, report: job.body }) as const;

export const SHARED = { shared: true, gapMs: 0, data: 'pace' };

export const IDLE: SyncCall = {
  outcomes: [],
  cookies: [],
  notes: [],
  hosts: [],
  spare: 0,
  slots: 4,
  hostSlots: 4,
  dead: [],
  report: '',
};

export async function joinAs(store: Store, id: string = randomUUID(), leaseMs = 60_000) {
  const session = await store.join({ id, machine: 'machine', pid: 1, leaseMs });
  const call = (fields: Partial<SyncCall> = {}) => session.sync({ ...IDLE, ...fields });

  /** One call, and more while the store has work left over. */
  async function sync(fields: Partial<SyncCall> = {}) {
    const grants: SyncReply['grants'] = [];
    for (let next = fields; ; next = { ...fields, outcomes: [], hosts: [], cookies: [], notes: [] }) {
      const reply = await call(next);
      if (!reply) throw new Error(`${id} has lost its lease`);
      grants.push(...reply.grants);
      if (reply.nextInMs === 0) continue;
      const claimed = grants.flatMap((grant) => grant.jobs);
      return { ...reply, grants, jobs: claimed, names: claimed.map((each) => each.body) };
    }
  }

  /** Claims every job that is due, and gives their hosts up again. */
  async function claimAll(fields: Partial<SyncCall> = {}) {
    const reply = await sync({ spare: 10_000, slots: 10_000, hostSlots: 10_000, ...fields });
    await sync({ alone: fields.alone, hosts: reply.grants.map(({ host }) => ({ host, using: 0, jobs: 0 })) });
    return reply;
  }

  return { id, call, sync, claimAll, leave: () => session.leave() };
}

export async function allRecords(store: Store, after = 0) {
  const records: string[] = [];
  for (;;) {
    const more = await store.records(after + records.length);
    if (more.length === 0) return records;
    for (const record of more) records.push(record);
  }
}

export const nonZero = (counts: Record<string, number>) =>
  Object.fromEntries(Object.entries(counts).filter(([, count]) => count !== 0));
