import type { IncomingHttpHeaders } from 'node:http';

export interface Visit {
  url: URL;
  method: string;
  headers: IncomingHttpHeaders;
  form: URLSearchParams;
}

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

/** A part of the demo site. It gives no answer for a URL that is not its own. */
export type Section = (visit: Visit) => Answer | undefined;

export function html(title: string, content: string, status = 200): Answer {
  const body = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>${title}</title>
<nav><a href="/">The Anthill</a></nav>
<main>
<h1>${title}</h1>
${content}
</main>
</html>
`;
  return { status, headers: { 'content-type': 'text/html; charset=utf-8' }, body };
}

export function json(value: object): Answer {
  return { headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) };
}

export function redirect(location: string, headers: Record<string, string> = {}): Answer {
  return { status: 303, headers: { location, ...headers } };
}
