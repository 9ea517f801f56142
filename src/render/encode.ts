import { lazy } from '../load.ts';
import { decode } from '../page/encoding.ts';

const singleByte = lazy<typeof import('@exodus/bytes/single-byte.js')>('@exodus/bytes/single-byte.js');
const multiByte = lazy<typeof import('@exodus/bytes/multi-byte.js')>('@exodus/bytes/multi-byte.js');

const MULTI_BYTE = /^(?:gbk|gb18030|big5|euc-jp|iso-2022-jp|shift_jis|euc-kr)$/;

/**
 * HTML as bytes in the encoding that its page came in, so that its meta tag, `--encoding` and the queries of its links
 * stay right. A character that the encoding lacks becomes a character reference.
 */
export function encodeHtml(html: string, encoding: string): Buffer {
  const name = encoding.toLowerCase();
  if (name === 'utf-8' || name === 'replacement') return Buffer.from(html);
  if (name.startsWith('utf-16')) {
    const bytes = Buffer.from(`\ufeff${html}`, 'utf16le');
    return name === 'utf-16be' ? bytes.swap16() : bytes;
  }
  const encode = MULTI_BYTE.test(name)
    ? multiByte().createMultibyteEncoder(name)
    : singleByte().createSinglebyteEncoder(name);
  const survives = (character: string): boolean => {
    try {
      return decode(encode(character), encoding) === character;
    } catch {
      return false;
    }
  };
  const written = new Map<string, string>();
  const fitting = html.replace(/[^\t\n\r -~]/gu, (character) => {
    if (!written.has(character))
      written.set(character, survives(character) ? character : `&#${character.codePointAt(0)};`);
    return written.get(character) as string;
  });
  return Buffer.from(encode(fitting));
}
