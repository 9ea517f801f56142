import { CrawlError } from '../errors.ts';
import { lazy } from '../load.ts';

// A strict XML parser loses everything from a bare `&` to the next `;`, and sitemaps are full of them.
const htmlparser2 = lazy<typeof import('htmlparser2')>('htmlparser2');

const NESTING_LIMIT = 100;

/** Reads one format from pieces of text. */
export interface SitemapFormat {
  write(text: string): void;
  end(): void;
}

export interface SitemapEvents {
  /** The text is a sitemap, though it may list nothing. */
  onRecognised(): void;
  onPage(location: string): void;
  onSitemap(location: string): void;
}

/** A `urlset` or a `sitemapindex`, in any namespace. */
export function xmlFormat(url: string, events: SitemapEvents): SitemapFormat {
  const open: string[] = [];
  let foreign = false;
  let entry: { report(location: string): void; text: string } | undefined;

  const parser = new (htmlparser2().Parser)(
    {
      onopentagname(name) {
        const parent = open.at(-1);
        if (open.push(name) > NESTING_LIMIT) {
          throw new CrawlError('TOO_LARGE', `${url} nests elements more than ${NESTING_LIMIT} deep`, { url });
        }
        if (parent === undefined) {
          foreign = !/(^|:)(urlset|sitemapindex)$/.test(name);
          if (foreign) parser.pause();
          else events.onRecognised();
        } else if (name === 'loc' || name.endsWith(':loc')) {
          // An extension's `loc`, such as an image's, has a prefix or a parent of its own.
          const prefix = name.slice(0, -'loc'.length);
          if (parent === `${prefix}url`) entry = { report: events.onPage, text: '' };
          if (parent === `${prefix}sitemap`) entry = { report: events.onSitemap, text: '' };
        }
      },
      ontext(text) {
        if (entry) entry.text += text;
      },
      onclosetag(_name, implied) {
        open.pop();
        // A `loc` that was never closed may hold half a URL.
        if (!implied) entry?.report(entry.text);
        entry = undefined;
      },
    },
    { xmlMode: true, lowerCaseTags: true },
  );
  return { write: (text) => foreign || parser.write(text), end: () => parser.end() };
}

/** One URL a line. Other lines are passed over, unless the first is one, which makes the text no sitemap. */
export function textFormat(events: SitemapEvents): SitemapFormat {
  let unfinished = '';
  let isList: boolean | undefined;

  function read(line: string): void {
    const isUrl = /^\s*https?:\/\//i.test(line);
    isList ??= isUrl;
    if (!isList || !isUrl) return;
    events.onRecognised();
    events.onPage(line);
  }

  return {
    write(text) {
      if (isList === false) return;
      const lines = text.split(/[\r\n]/);
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() as string;
      lines.forEach(read);
    },
    end: () => read(unfinished),
  };
}
