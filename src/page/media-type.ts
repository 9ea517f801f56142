const SNIFFED_BYTES = 512;

/** The openings that the MIME Sniffing Standard knows, as the bytes read in Latin-1. */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^%PDF-/, 'application/pdf'],
  [/^%!PS-Adobe-/, 'application/postscript'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
  [/^PK\cC\cD/, 'application/zip'],
  [/^\p{Cc}\x8b\p{Cc}/u, 'application/gzip'],
];

const HTML_START =
  /^\s*<(?:!--|(?:!doctype\s+html|html|head|body|title|meta|link|script|style|iframe|frameset|h1|div|font|table|br|[abp])[\s/>])/i;
const XHTML_START = /^\s*<\?xml[^>]*>\s*<(?:!doctype\s+)?html[\s>]/i;

/** A control character that text does not hold. Tab, line feed, form feed, carriage return and escape are text. */
const isBinary = (code: number): boolean => code < 32 && ![9, 10, 12, 13, 27].includes(code);

function textStart(start: Buffer): string | undefined {
  const units = start.subarray(2, start.length & ~1);
  if (start[0] === 0xff && start[1] === 0xfe) return units.toString('utf16le');
  if (start[0] === 0xfe && start[1] === 0xff) return units.swap16().toString('utf16le');
  return start.some(isBinary) ? undefined : start.toString();
}

/** The media type of a response that names none, from the start of its body. */
export function sniffType(firstBytes: Uint8Array): string {
  const start = Buffer.from(firstBytes.subarray(0, SNIFFED_BYTES));
  const raw = start.toString('latin1');
  const known = SIGNATURES.find(([signature]) => signature.test(raw));
  if (known) return known[1];
  const text = textStart(start);
  if (HTML_START.test(text ?? raw)) return 'text/html';
  if (text === undefined) return 'application/octet-stream';
  if (XHTML_START.test(text)) return 'text/html';
  if (/^\s*<\?xml/.test(text)) return 'text/xml';
  return /^\s*(?:\[\s*)*(?:\{\s*["}]|\[\s*(?:"|\]|-?[\d.]+\s*[,\]]))/.test(text) ? 'application/json' : 'text/plain';
}

export function isHtml(type: string): boolean {
  return type === 'text/html' || type === 'application/xhtml+xml';
}

/** XML other than XHTML, which is read as HTML. */
export function isXml(type: string): boolean {
  return /[/+]xml$/.test(type) && !isHtml(type);
}

export function isJson(type: string): boolean {
  return /[/+](?:x-)?(?:nd)?json$/.test(type);
}

/** Whether a body of this type is HTML, XML, JSON, JavaScript or any other text. */
export function isText(type: string): boolean {
  return type.startsWith('text/') || /[/+]xml$|\/(?:x-)?(?:java|ecma)script$/.test(type) || isJson(type);
}
