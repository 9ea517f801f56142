import type { Job } from './sync.ts';

/** A job as both stores keep it: its fields, separated by tabs. */
export function jobToLine({ id, host, priority, crashes, route, body }: Job): string {
  return `${id}\t${host}\t${priority}\t${crashes}\t${route}\t${body}`;
}

export function jobFromLine(line: string): Job {
  const [id = '', host = '', priority, crashes, route = '', body = ''] = line.split('\t');
  return { id, host, priority: Number(priority), route, crashes: Number(crashes), body };
}
