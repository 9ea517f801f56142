import type { Reply } from '../fetch/hop.ts';
import type { CrawlSettings } from '../options/crawl-options.ts';
import { latin1 } from '../page/encoding.ts';
import { attributeOf, type Tag } from '../page/html/syntax.ts';
import { Tags } from '../page/html/tags.ts';
import { isHtml } from '../page/media-type.ts';

/** A page with more text than this, outside its header, navigation and footer, is no shell. */
const MAX_SHELL_CHARS = 1000;
/** With up to this much, a weaker sign is enough. */
const MAX_SHORT_CHARS = 200;
const MAX_PLACEHOLDER_CHARS = 200;
const MAX_DEPTH = 256;

const VOID = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const SURROUNDINGS = /^(?:header|nav|footer|aside|svg|template|select|dialog)$/;
const SURROUNDING_NAMES = /(?:^|\s)(?:site-|page-)?(?:header|footer|nav|navbar|menu|sidebar|cookies?\S*)(?:\s|$)/i;
const ROOT_IDS =
  /^(?:root|app|_+(?:next|nuxt|gatsby)|svelte|(?:react|vue|q|ember)[-_]?(?:root|app)|app[-_]?(?:root|mount))$/i;
const ROOT_ATTRIBUTES = /^(?:(?:data-)?(?:ng|ui)-view|data-reactroot|data-v-app)$/;
const CONTAINERS = /^(?:div|section|article|ul|ol|table|tbody)$/;
const SCRIPT_TYPES = /^(?:|module|.*(?:java|ecma)script|text\/babel)$/i;
const ANALYTICS =
  /analytics|googletagmanager|\bgtag\b|\bgtm\.js|dataLayer|_gaq|_paq|matomo|piwik|plausible|umami|hotjar|\bfbq\b|fbevents|clarity\.ms|cloudflareinsights|adsbygoogle|goatcounter|usefathom|hm\.baidu|mc\.yandex/i;
const WRITES_PAGE =
  /document\.write|\.(?:innerHTML|innerText|textContent)\s*\+?=(?!=)|\.(?:append|appendChild|replaceChildren|insertAdjacentHTML|html)\(|location(?:\.href)?\s*=(?!=)|location\.(?:replace|assign|reload)\(/;
const ASKS_FOR_SCRIPTS =
  /(?:enabl|turn on|requir|need|without|activ|aktiv).{0,40}javascript|javascript.{0,40}(?:enabl|disabl|requir|activ|aktiv)/i;
const LOADING = /^\W*(?:loading|please wait)\b.{0,30}$/i;
const FORBIDS_SCRIPTS = /(?:^|[;,])\s*sandbox(?![^;,]*allow-scripts)/i;
const BINDING = /\{\{[^{}]*\}\}/g;

/** What the markup says about who fills the page. */
interface Survey {
  /** Of text, without the surroundings and placeholders. */
  chars: number;
  /** It has a script that is not analytics. */
  hasProgram: boolean;
  /** The element that a framework mounts on is empty. */
  hasEmptyRoot: boolean;
  /** An empty container, a placeholder, a plea for JavaScript or a script that writes. */
  hasHint: boolean;
}

interface Open {
  tag: Tag;
  inSurroundings: boolean;
  charsBefore: number;
}

function isRoot({ name, attrs }: Tag): boolean {
  if (name === 'main' || name === 'ng-view' || /-(?:root|app)$/.test(name)) return true;
  return ROOT_IDS.test(attributeOf(attrs, 'id') ?? '') || attrs.some(({ name }) => ROOT_ATTRIBUTES.test(name));
}

function isSurrounding({ name, attrs }: Tag): boolean {
  if (SURROUNDINGS.test(name)) return true;
  return name === 'div' && SURROUNDING_NAMES.test(`${attributeOf(attrs, 'id')} ${attributeOf(attrs, 'class')}`);
}

function noteText(survey: Survey, raw: string): void {
  const text = raw.replace(/(?:\s|&nbsp;|\xef\xbb\xbf)+/g, ' ').trim();
  const isShort = text.length <= MAX_PLACEHOLDER_CHARS;
  const own = isShort && (LOADING.test(text) || ASKS_FOR_SCRIPTS.test(text)) ? '' : text.replace(BINDING, '');
  survey.hasHint ||= own !== text;
  survey.chars += own.length;
}

function noteRawText(survey: Survey, { name, attrs }: Tag, content: string): void {
  if (name === 'noscript') survey.hasHint ||= ASKS_FOR_SCRIPTS.test(content);
  if (name !== 'script' || !SCRIPT_TYPES.test(attributeOf(attrs, 'type') ?? '')) return;
  const source = attributeOf(attrs, 'src') ?? content;
  // A bundle that is inlined may well mention analytics.
  if (source.trim() === '' || (source.length < 2000 && ANALYTICS.test(source))) return;
  survey.hasProgram = true;
  survey.hasHint ||= WRITES_PAGE.test(content);
}

function noteEnd(survey: Survey, { tag, inSurroundings, charsBefore }: Open): void {
  if (inSurroundings || survey.chars > charsBefore) return;
  survey.hasEmptyRoot ||= isRoot(tag);
  survey.hasHint ||=
    tag.name.includes('-') || (CONTAINERS.test(tag.name) && attributeOf(tag.attrs, 'id') !== undefined);
}

/** Gives nothing for a page with content of its own, and reads no further than it takes to see that. */
function surveyOf(html: string): Survey | undefined {
  const survey: Survey = { chars: 0, hasProgram: false, hasEmptyRoot: false, hasHint: false };
  const open: Open[] = [];
  const tags = new Tags(html);
  for (;;) {
    const from = tags.at;
    const tag = tags.next();
    const inSurroundings = open.at(-1)?.inSurroundings ?? false;
    // What lies between two tags is text, comments and the doctype, and ends with the second tag itself.
    if (!inSurroundings)
      noteText(survey, html.slice(from, tags.at).replace(/<!--.*?(?:-->|$)|<[a-z/].*|<[!?][^>]*>?/gis, ''));
    if (survey.chars > MAX_SHELL_CHARS || open.length > MAX_DEPTH) return undefined;
    if (!tag) return survey;
    if (tags.isEnd) {
      const at = open.findLastIndex((each) => each.tag.name === tag.name);
      if (at >= 0) for (const ended of open.splice(at)) noteEnd(survey, ended);
    } else if (!VOID.test(tag.name)) {
      noteRawText(survey, tag, tags.rawText(tag.name));
      open.push({ tag, inSurroundings: inSurroundings || isSurrounding(tag), charsBefore: survey.chars });
    }
  }
}

const lacksContent = ({ hasProgram, chars, hasEmptyRoot }: Survey): boolean =>
  hasProgram && (chars === 0 || hasEmptyRoot);

/** Whether the page's scripts have plainly not filled it yet. */
export function isUnfilled(html: string): boolean {
  const survey = surveyOf(html);
  return survey !== undefined && lacksContent(survey);
}

/** Whether the page, as it was served, leaves its content to its scripts. */
export function isShell(html: string): boolean {
  const survey = surveyOf(html);
  if (!survey) return false;
  return lacksContent(survey) || (survey.hasProgram && survey.hasHint && survey.chars <= MAX_SHORT_CHARS);
}

export function needsBrowser({ status, headers, contentType, body }: Reply, render: CrawlSettings['render']): boolean {
  if (status < 200 || status > 299 || body.length === 0 || !isHtml(contentType)) return false;
  if (FORBIDS_SCRIPTS.test(headers['content-security-policy'] ?? '')) return false;
  return render === 'always' || isShell(latin1(body));
}
