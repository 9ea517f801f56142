import { isUtf8 } from 'node:buffer';
import { lazy } from '../load.ts';
import { isHtml, isText, isXml } from './media-type.ts';
import type { PageInit } from './response.ts';

const codecs = lazy<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');
const sniffing = lazy<typeof import('encoding-sniffer/sniffer')>('encoding-sniffer/sniffer');
const chardet = lazy<typeof import('chardet')>('chardet');

/** Enough for a byte order mark, or for `<?x` in UTF-16. */
const OPENING_BYTES = 6;
const PRESCAN_BYTES = 1024;
/** What holds no markup, a meta tag that may name a charset, or a tag that ends the head. */
const LANDMARK =
  /<(?:!--.*?(?:-->|$)|(script|style|title|textarea)[\s>].*?(?:<\/\1|$))|(<meta[^<>]{1,500}?charset[^<>]{1,500}>)|(<(?!html|head\b|meta|link|base|object|noscript)[a-z])/gis;
/** No byte order mark, and no UTF-16. With this and the next, most pages are read without loading the sniffer. */
const ASCII_OPENING = /^[\t-~]*$/;
const META_UTF8 = /^<meta charset=(["']?)utf-8\1(?: \/)?>$/i;

/** How much of an undeclared page's text detection reads. */
const SAMPLE_BYTES = 4096;
const SHORT_SAMPLE_BYTES = 512;

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** One character for each byte. */
export const latin1 = (bytes: Uint8Array, end?: number): string => bufferOf(bytes).toString('latin1', 0, end);

function nameOf(label: string | undefined): string | undefined {
  if (!label) return undefined;
  return label.toLowerCase() === 'utf-8' ? 'UTF-8' : (codecs().labelToName(label) ?? undefined);
}

const CHARSET = /charset\s*=\s*["']?\s*([^\s"';,]+)/gi;

/** Where the header is repeated, the last charset counts. */
function fromHeader(contentType = ''): string | undefined {
  if (!contentType.includes('=')) return undefined;
  const values = contentType.split(',').map((value) => nameOf([...value.matchAll(CHARSET)][0]?.[1]));
  return values.findLast(Boolean);
}

/** The HTML standard's sniffing: a byte order mark, or else the header's label, a meta tag or an XML declaration. */
function sniff(bytes: Uint8Array, transportLayerEncodingLabel?: string): string | undefined {
  const { Sniffer, ResultType } = sniffing();
  const sniffer = new Sniffer({ transportLayerEncodingLabel });
  sniffer.write(bytes);
  return sniffer.resultType === ResultType.DEFAULT ? undefined : sniffer.encoding;
}

/** Chromium takes no meta tag from a script, as the standard would, and reads on for as long as the head lasts. */
function fromMeta(markup: string, within: 'head' | 'page'): string | undefined {
  let isInHead = true;
  LANDMARK.lastIndex = 0;
  for (let found = LANDMARK.exec(markup); found; found = LANDMARK.exec(markup)) {
    const [, , meta, bodyTag] = found;
    isInHead &&= bodyTag === undefined;
    if (within === 'head' && !isInHead && found.index > PRESCAN_BYTES) break;
    if (meta && META_UTF8.test(meta)) return 'UTF-8';
    const name = meta && sniff(Buffer.from(meta, 'latin1'));
    if (name) return name;
  }
  return undefined;
}

function declared({ body, headers, contentType }: PageInit): string | undefined {
  const [opening, label] = [body.subarray(0, OPENING_BYTES), fromHeader(headers['content-type'])];
  const outside = ASCII_OPENING.test(latin1(opening)) ? label : sniff(opening, label);
  if (outside || !(isHtml(contentType) || isXml(contentType))) return outside;
  const start = latin1(body, PRESCAN_BYTES);
  const meta = isHtml(contentType) ? (fromMeta(start, 'head') ?? fromMeta(latin1(body), 'head')) : undefined;
  const declaration = /^\s*(<\?xml[^>]*>)/.exec(start)?.[1];
  return meta ?? (declaration && sniff(Buffer.from(declaration, 'latin1')));
}

/** The text around the page's non-ASCII bytes. Markup and scripts would make every page look like English. */
function sampleOf(raw: string): Buffer {
  let sample = '';
  for (const { 0: run, index } of raw.matchAll(/[\x80-\xff][^<>]{0,1024}/g)) {
    sample += ` ${/[^<>\x80-\xff]*$/.exec(raw.slice(Math.max(0, index - 32), index))}${run}`;
    if (sample.length >= SAMPLE_BYTES) break;
  }
  return Buffer.from(sample, 'latin1');
}

/** A few characters cut in half, as by a summary of fixed length, leave a page UTF-8. */
function isMostlyUtf8(sample: Buffer): boolean {
  const wide = sample.toString().replace(/\p{ASCII}+/gu, '');
  return wide.replaceAll('\ufffd', '').length > wide.length * 0.7;
}

function guess(sample: Buffer): string {
  let guesses = chardet().analyse(sample);
  // chardet tells the East Asian encodings apart only after some dozens of characters, so a short text is repeated.
  if (sample.length < SHORT_SAMPLE_BYTES && (guesses[0]?.confidence ?? 0) < 50) {
    guesses = chardet().analyse(Buffer.alloc(sample.length * Math.ceil(SHORT_SAMPLE_BYTES / sample.length), sample));
  }
  return guesses.map(({ name }) => nameOf(name)).find((name) => name && !name.startsWith('UTF')) ?? 'windows-1252';
}

function detect({ body, contentType }: PageInit): string {
  if (!isText(contentType)) return 'UTF-8';
  if (isUtf8(body)) return bufferOf(body).includes('\x1b$B') ? 'ISO-2022-JP' : 'UTF-8';
  const raw = latin1(body);
  const sample = sampleOf(raw);
  if (isMostlyUtf8(sample)) return 'UTF-8';
  const lateMeta = isHtml(contentType) ? fromMeta(raw, 'page') : undefined;
  if (lateMeta) return lateMeta;
  return guess(sample);
}

/** The WHATWG name of a page's encoding. */
export function encodingOf(init: PageInit): string {
  return nameOf(init.encoding) ?? declared(init) ?? nameOf(init.defaultEncoding) ?? detect(init);
}

/** Whether a byte that looks like one of HTML's delimiters always is one. */
export const keepsAscii = (encoding: string): boolean => !/^(?:UTF-16|ISO-2022-JP|replacement)/.test(encoding);

/** Bytes to text. A byte order mark is kept. */
export function decode(bytes: Uint8Array, encoding: string): string {
  if (encoding === 'UTF-8') return bufferOf(bytes).toString();
  if (encoding === 'replacement') return bytes.length > 0 ? '\ufffd' : '';
  return new (codecs().TextDecoder)(encoding, { ignoreBOM: true }).decode(bytes);
}
