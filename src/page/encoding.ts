import { lazy } from '../load.ts';
import type { PageInit } from './response.ts';

const sniffer = lazy<typeof import('encoding-sniffer/sniffer')>('encoding-sniffer/sniffer');
const codecs = lazy<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');

export function encodingOf(init: PageInit): string {
  return (
    init.encoding ??
    sniffer().getEncoding(init.body, {
      maxBytes: 65536,
      transportLayerEncodingLabel: /charset\s*=\s*["']?([^\s"';,]+)/i.exec(init.headers['content-type'] ?? '')?.[1],
      defaultEncoding: init.defaultEncoding ?? 'UTF-8',
    })
  );
}

export function decode(bytes: Uint8Array, encoding: string): string {
  return new (codecs().TextDecoder)(encoding).decode(bytes);
}
