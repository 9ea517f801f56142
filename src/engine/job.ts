import type { Ask } from '../fetch/hop.ts';
import { parseJson, stringifyJson } from '../page/json.ts';
import type { Job } from '../store/sync.ts';
import { isSitemap, type Role, type Task } from './task.ts';

/** JSON cannot hold bytes. */
type PackedAsk = Ask & { base64?: string };

/** A job's body. A queue holds millions, so what is usual, or is in the job itself, is left out. */
type Body = [url: string, role: Role, depth: number, referrer: string | null, rest: Partial<Task> & Partial<PackedAsk>];

const MAX_HOST_LENGTH = 253;
/** Where rows that are no URL queue. */
const INVALID_HOST = '(invalid)';
/** What sitemaps are counted under. */
const SITEMAPS_ROUTE = '(sitemaps)';

/** The name that the pace goes by. `url` is serialised and has no credentials. */
export function hostOf(url: string): string {
  const host = /^https?:\/\/(\[[^\]]*\]|[^:/]*)/.exec(url)?.[1] ?? '';
  return (host.endsWith('.') ? host.slice(0, -1) : host).slice(-MAX_HOST_LENGTH);
}

function pack(ask: Ask): PackedAsk {
  const { body } = ask;
  return body instanceof Uint8Array ? { ...ask, body: undefined, base64: Buffer.from(body).toString('base64') } : ask;
}

function unpack(ask: PackedAsk): Ask {
  return ask.base64 === undefined ? ask : { ...ask, body: Buffer.from(ask.base64, 'base64') };
}

function routeOf(task: Task): string {
  return isSitemap(task) ? SITEMAPS_ROUTE : task.route.replace(/[\t\n]/g, ' ');
}

function bodyOf(task: Task, jobRoute: string): string {
  const { ask, role, depth, referrer = null, route, priority: _, course, ...others } = task;
  const { url, method, ...sent } = pack(ask);
  const rest = Object.assign(others, sent, {
    method: method === 'GET' ? undefined : method,
    route: route === jobRoute ? undefined : route,
    course: course && { ...course, next: pack(course.next) },
  });
  return stringifyJson([url, role, depth, referrer, rest] satisfies Body);
}

export function toJob(id: string, task: Task, crashes = 0): Job {
  const route = routeOf(task);
  const host = task.invalid ? INVALID_HOST : hostOf((task.course?.next ?? task.ask).url);
  return { id, host, priority: task.priority, route, crashes, body: bodyOf(task, route) };
}

/** A job that a page leads to. Most have been seen before, and for those a store looks at nothing but the id. */
export class FoundJob implements Job {
  readonly id: string;
  readonly priority: number;
  readonly crashes = 0;
  readonly #task: Task;

  constructor(id: string, task: Task) {
    this.id = id;
    this.priority = task.priority;
    this.#task = task;
  }

  get host(): string {
    return hostOf(this.#task.ask.url);
  }

  get route(): string {
    return routeOf(this.#task);
  }

  get body(): string {
    return bodyOf(this.#task, this.route);
  }
}

export function toTask(job: Job): Task {
  const [url, role, depth, referrer, rest] = parseJson(job.body) as Body;
  const { method = 'GET', headers, body, base64, route = job.route, course, ...others } = rest;
  return Object.assign(others, {
    ask: unpack({ url, method, headers, body, base64 }),
    role,
    depth,
    referrer: referrer ?? undefined,
    route,
    priority: job.priority,
    course: course && { ...course, next: unpack(course.next) },
  });
}
