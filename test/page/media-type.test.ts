import { expect, test } from 'vitest';
import { isText, sniffType } from '../../src/page/media-type.ts';

test.each([
  ['\n<!DOCTYPE html>', 'text/html'],
  ['\xef\xbb\xbf<title>x', 'text/html'],
  ['\xff\xfe<\0p\0>\0', 'text/html'],
  ['\xfe\xff\0<\0p\0>\0', 'text/html'],
  ['<?xml version="1.0"?>\n<!DOCTYPE html PUBLIC>', 'text/html'],
  ['<?xml version="1.0"?><urlset>', 'text/xml'],
  ['{"a": 1}', 'application/json'],
  ['[{"a": 1}]', 'application/json'],
  ['[1, 2]', 'application/json'],
  ['[section]', 'text/plain'],
  ['', 'text/plain'],
  ['%PDF-1.7', 'application/pdf'],
  ['PK\x03\x04', 'application/zip'],
  ['\x1f\x8b\x08', 'application/gzip'],
  ['\0\x01\x02', 'application/octet-stream'],
])('%j is sniffed as %s', (start, type) => expect(sniffType(Buffer.from(start, 'latin1'))).toBe(type));

test('text is HTML, XML, JSON, JavaScript and text/*', () => {
  const texts = [
    'text/csv',
    'application/xhtml+xml',
    'application/xml',
    'application/ld+json',
    'application/javascript',
  ];
  expect([...texts, 'image/png', 'application/pdf'].filter(isText)).toEqual(texts);
});
