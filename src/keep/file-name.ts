import { hash } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import { keyOf } from '../engine/task.ts';
import type { Ask } from '../fetch/hop.ts';

// A name is kept as it is only if no other name could become the same. Every other name gets a `~`, which no kept name
// has, and a hash of what it stands for. Files end in an extension and folders never do, so the two cannot clash either.

const KEPT = /^[a-z\d_](?:[a-z\d_.+,=@()-]{0,98}[a-z\d_)-])?$/;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|(com|lpt)[\d¹²³])(\.|$)/i;
const EXTENSION = /\.(?:[a-z][a-z\d]{0,4}|7z)$/i;
const MAX_STEM_CHARACTERS = 48;
const MAX_FOLDER_CHARACTERS = 150;

const EXTENSIONS: Record<string, string> = {
  'application/javascript': 'js',
  'application/octet-stream': 'bin',
  'application/xhtml+xml': 'html',
  'image/jpeg': 'jpg',
  'text/javascript': 'js',
  'text/plain': 'txt',
};

function isKept(name: string): boolean {
  return KEPT.test(name) && !WINDOWS_DEVICE.test(name);
}

/** A name that shows what it can of `text`, and is the same only for the same `identity`. */
function marked(text: string, identity: string): string {
  const readable = percentDecode(text).replace(/[^\p{L}\p{M}\p{N}_.+,=@()-]+|^[.-]/gu, '_');
  const stem = [...readable].slice(0, MAX_STEM_CHARACTERS).join('').replace(WINDOWS_DEVICE, '_$&');
  return `${stem}~${BigInt(`0x${hash('sha256', identity).slice(0, 15)}`).toString(36)}`;
}

function siteFolder({ protocol, hostname, port }: URL): string {
  // `@` cannot stand in a host name.
  const name = protocol === 'http:' ? `${hostname}@${port || 80}` : port ? `${hostname}@https${port}` : hostname;
  return isKept(name) ? name : marked(name, name);
}

function folders(segments: string[]): string[] {
  const names = segments.map((name) => (isKept(name) && !EXTENSION.test(name) ? name : marked(name, name)));
  if (names.join('/').length <= MAX_FOLDER_CHARACTERS) return names;
  return [marked(segments.join('/'), segments.join('/'))];
}

function extensionFor(contentType: string): string {
  return `.${EXTENSIONS[contentType] ?? /[/+]([a-z][a-z\d]{0,4})$/.exec(contentType.replace('svg+xml', 'svg'))?.[1] ?? 'bin'}`;
}

/** Where a response is saved, as the names on the way from the `--save` folder. No two requests get the same place. */
export function placeOf(ask: Ask, contentType: string): string[] {
  const url = new URL(ask.url);
  const segments = url.pathname.split('/').slice(1);
  const name = segments.pop() ?? '';
  const [own] = EXTENSION.exec(name) ?? [];
  const extension = own ?? extensionFor(contentType);
  const isBare = ask.method === 'GET' && !ask.url.includes('?');
  let file = `${marked((name.replace(EXTENSION, '') || 'index') + url.search, keyOf(ask))}${extension}`;
  if (isBare && name === '') file = `index~${extension}`;
  else if (isBare && own && isKept(name)) file = name;
  return [siteFolder(url), ...folders(segments), file];
}
