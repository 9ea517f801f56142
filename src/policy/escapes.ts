const UNRESERVED = /^[\w.~-]$/;
/** An escape, or a character that means the same escaped or not. Separators such as `/` and `&` do not. */
const RESPELLABLE = /%[\da-f]{2}|[^\w.~/?&=:@+,;-]/giu;

/** Gives one spelling to the percent-encodings of a path and query that mean the same, so that they can be compared. */
export function normaliseEscapes(text: string): string {
  return text.replace(RESPELLABLE, (found) => {
    if (found.length < 3) return escapeBytes(Buffer.from(found));
    const character = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return UNRESERVED.test(character) ? character : found.toUpperCase();
  });
}

/** Percent-encodes every byte. */
export function escapeBytes(bytes: Buffer): string {
  return bytes.toString('hex').toUpperCase().replace(/../g, '%$&');
}
