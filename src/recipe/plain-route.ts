import type { CrawlSettings } from '../options/crawl-options.ts';
import { isHtml } from '../page/media-type.ts';
import type { PlannedRoute } from './plan.ts';
import { OCCASIONAL_KEYS, withData } from './record.ts';

/** The route of a plain crawl: a record for the page, and then `followLinks`. */
export function plainRoute(
  { markdown, save }: CrawlSettings,
  followLinks: PlannedRoute = ({ follow }) => follow(),
): PlannedRoute {
  return (context) => {
    const { page, request, emit } = context;
    const record: Record<string, unknown> = {
      url: page.url,
      requestUrl: request.url,
      status: page.status,
      contentType: page.contentType,
      title: page.title,
      bytes: page.bytes,
      depth: request.depth,
      referrer: request.referrer,
    };
    if (markdown) record.markdown = isHtml(page.contentType) ? page.markdown() : null;
    if (save) record.file = page.file ?? null;
    emit(withData(record, request.data, OCCASIONAL_KEYS));
    followLinks(context);
  };
}
