import { isUtf8 } from 'node:buffer';
import { lazy } from '../load.ts';
import { attributeOf, RAW_TEXT, type Tag } from './html/syntax.ts';
import { Tags } from './html/tags.ts';
import { isHtml, isText, isXml } from './media-type.ts';
import type { PageInit } from './response.ts';

const codecs = lazy<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');
const chardet = lazy<typeof import('chardet')>('chardet');

/** A meta tag counts anywhere in this many bytes, and after them for as long as the head lasts, as in Chromium. */
const PRESCAN_BYTES = 1024;
const HEAD_TAGS = new Set(['html', 'head', 'meta', 'link', 'base', 'object', ...RAW_TEXT]);

/** How much of an undeclared page's text detection reads. */
const SAMPLE_BYTES = 4096;
const SHORT_SAMPLE_BYTES = 512;

const OPENINGS: readonly (readonly [string, string])[] = [
  ['\xef\xbb\xbf', 'UTF-8'],
  ['\xff\xfe', 'UTF-16LE'],
  ['\xfe\xff', 'UTF-16BE'],
  ['<\0?\0x\0', 'UTF-16LE'],
  ['\0<\0?\0x', 'UTF-16BE'],
];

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

/** A declaration that could be read as ASCII is not in UTF-16, whatever it says. */
function declaredName(label: string | undefined): string | undefined {
  const name = nameOf(label);
  if (name === 'x-user-defined') return 'windows-1252';
  return name?.startsWith('UTF-16') ? 'UTF-8' : name;
}

function metaLabel({ attrs }: Tag): string | undefined {
  const isPragma = attributeOf(attrs, 'http-equiv')?.toLowerCase() === 'content-type';
  const content = (isPragma && attributeOf(attrs, 'content')) || '';
  return attributeOf(attrs, 'charset') ?? [...content.matchAll(CHARSET)][0]?.[1];
}

function fromMeta(raw: string, within: 'head' | 'page'): string | undefined {
  const tags = new Tags(raw);
  let inHead = true;
  for (let tag = tags.next(); tag; tag = tags.next()) {
    if (within === 'head' && !inHead && tags.at > PRESCAN_BYTES) break;
    const name = tag.name === 'meta' && !tags.isEnd ? declaredName(metaLabel(tag)) : undefined;
    if (name) return name;
    inHead &&= HEAD_TAGS.has(tag.name);
    if (!tags.isEnd && tag.name !== 'noscript') tags.rawText(tag.name);
  }
  return undefined;
}

function fromMarkup({ body, contentType }: PageInit, start: string): string | undefined {
  const html = isHtml(contentType);
  if (!html && !isXml(contentType)) return undefined;
  const meta = html ? (fromMeta(start, 'head') ?? fromMeta(latin1(body), 'head')) : undefined;
  return meta ?? declaredName(/^\s*<\?xml[^>]*?encoding\s*=\s*["']([^"']+)/.exec(start)?.[1]);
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
  const start = latin1(init.body, PRESCAN_BYTES);
  return (
    nameOf(init.encoding) ??
    OPENINGS.find(([opening]) => start.startsWith(opening))?.[1] ??
    fromHeader(init.headers['content-type']) ??
    fromMarkup(init, start) ??
    nameOf(init.defaultEncoding) ??
    detect(init)
  );
}

/** Whether a byte that looks like one of HTML's delimiters always is one. */
export const keepsAscii = (encoding: string): boolean => !/^(?:UTF-16|ISO-2022-JP|replacement)/.test(encoding);

/** Bytes to text. A byte order mark is kept. */
export function decode(bytes: Uint8Array, encoding: string): string {
  if (encoding === 'UTF-8') return bufferOf(bytes).toString();
  if (encoding === 'replacement') return bytes.length > 0 ? '\ufffd' : '';
  return new (codecs().TextDecoder)(encoding, { ignoreBOM: true }).decode(bytes);
}
