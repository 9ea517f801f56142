import type { Counts } from './counts.ts';

/** A request, as a store knows it. */
export interface Job {
  /** The hash of its key: 22 characters of base64url. */
  id: string;
  /** The host name that its next hop goes to, of at most 253 characters. */
  host: string;
  /** Higher goes first within a host; equals go in order of arrival. From -1,000,000 to 1,000,000. */
  priority: number;
  /** The name that it is counted under, with no tab or line feed. */
  route: string;
  /** How often a worker died while this job was under suspicion. */
  crashes: number;
  /** Text with no tab or line feed. */
  body: string;
}

/** A job with this many crashes runs alone, and only a crash while it does counts against it. */
export const CRASHES_TO_RUN_ALONE = 2;

export interface Done {
  kind: 'done';
  job: Job;
  /** It counts towards `maxPages`. */
  page: boolean;
  /** One line of JSON each. */
  records: string[];
  /** Each is queued unless its id has been seen. */
  found: Job[];
  /** Found jobs of a level are held back, unseen, until no job of a lower level is queued or active. */
  level: number;
  /** Added to the counts. */
  tally: Counts;
  /**
   * The id of the URL that a redirect ended on, which the job marks as seen. If another has marked it and there is a
   * `duplicate` report, the job is skipped as a `duplicate` instead, and nothing else of this outcome is applied.
   */
  ended?: { id: string; duplicate?: string };
}

/** How a claimed job leaves a worker. `job` is the one to keep: it has the claimed id and route. */
export type Outcome =
  | Done
  | { kind: 'failed'; job: Job; page: boolean; code: string; report: string }
  | { kind: 'skipped'; job: Job; reason: string; report: string }
  /** It goes to the back of its priority once `afterMs` have passed, and holds no slot until then. */
  | { kind: 'again'; job: Job; afterMs: number }
  /** It was not begun, and returns to its place. */
  | { kind: 'released'; job: Job };

/** A host gets the cookies of its own name and of each parent domain. */
export interface StoredCookie {
  domain: string;
  /** Tells cookies of one domain apart. */
  id: string;
  /** Left out, the cookie is deleted. */
  value?: string;
}

/** A fact that all workers can look up. Its key has at most 100 characters. */
export type Note = [key: string, value: string];

export interface Pace {
  /** Several workers may hold the host at once. A host starts out as not shared. */
  shared: boolean;
  /** The rest that the host is given when its holder dies. */
  gapMs: number;
  data: string;
}

/** A worker's word on a host that it holds. Each is answered by a grant, unless it gives the host up. */
export interface HostReport {
  host: string;
  /** The slots that it may fill until the reply arrives. With 0 it gives the host up. */
  using: number;
  /** How many more jobs it would take. */
  jobs: number;
  pace?: Pace;
  /** No one may start a request to the host for this long. */
  restMs?: number;
}

export interface SyncCall {
  /** Applied in order. */
  outcomes: Outcome[];
  cookies: StoredCookie[];
  notes: Note[];
  hosts: HostReport[];
  /** How many requests the worker could run on hosts that it does not hold yet. */
  spare: number;
  /** The most slots that it would take on one host. */
  slots: number;
  /** The slots that a host has, over all workers. */
  hostSlots: number;
  /** The id of the job that it runs alone, from this reply until its next call. */
  alone?: string;
  /** Workers that are known to be dead, although their lease holds. */
  dead: string[];
  /** Shown by `status`. */
  report: string;
}

/** A turn on a host. */
export interface Grant {
  host: string;
  /** The requests that the worker may have in flight there. With 0 it should finish them and give the host up. */
  slots: number;
  jobs: Job[];
  /** No other worker holds the host. */
  sole: boolean;
  /** The time until a request may start. */
  waitMs: number;
  pace: string | undefined;
  cookies: StoredCookie[];
}

export interface SyncReply {
  grants: Grant[];
  /** A host that nobody holds is ready, and this worker had no room for it. */
  crowded: boolean;
  /** The time until a resting host or a delayed job is due, if there is one; 0 if the store has work left over. */
  nextInMs: number | undefined;
  counts: Counts;
  finished: boolean;
}
