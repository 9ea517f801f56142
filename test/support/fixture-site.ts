import { type Handler, page, serve } from './site.ts';

export const FIXTURE_URL = 'http://fixture.test/';

/** The site of the stored crawls in test/fixtures/, and the arguments that crawl it. */
export async function fixtureSite(slow: Handler = ({ headers }) => page(`Slow ${headers.cookie}`)) {
  const pages: Record<string, Handler> = {
    '': { headers: { 'set-cookie': 'session=7' }, body: page('Home', '/quick', '/gone', '/private', '/slow') },
    'robots.txt': 'User-agent: *\nDisallow: /private',
    quick: page('Quick', '/deep'),
    deep: ({ headers }) => page(`Deep ${headers.cookie}`, '/'),
    slow,
  };
  const site = await serve(
    Object.fromEntries(Object.entries(pages).map(([path, handler]) => [FIXTURE_URL + path, handler])),
  );
  return { ...site, args: [FIXTURE_URL, '--max-depth', '3', '--proxy', site.url] };
}
