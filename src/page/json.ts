/** 2^53 has 16 digits, so a text without such a run needs no second look. Written out, V8 can skip ahead in it. */
const LONG_NUMBER = /\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,}$/;

/** Big integers pass through the native parser as strings with this prefix, which no page can know. */
const MARK = `bigint${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

function isBigInteger(token: string): boolean {
  return token.length >= 16 && LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token));
}

/** Replaces the marked strings in place. A reviver would be slower, and would overflow the stack on deep nesting. */
function unmark(root: unknown): unknown {
  const holder = { root };
  const pending: Record<string, unknown>[] = [holder];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    for (const key of Object.keys(parent)) {
      const value = parent[key];
      if (typeof value === 'string' && value.startsWith(MARK)) parent[key] = BigInt(value.slice(MARK.length));
      else if (typeof value === 'object' && value) pending.push(value as Record<string, unknown>);
    }
  }
  return holder.root;
}

/** As `JSON.parse`, but an integer that a number cannot hold exactly becomes a BigInt. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!LONG_NUMBER.test(text)) return value;
  const marked = text.replace(STRING_OR_NUMBER, (token) => (isBigInteger(token) ? `"${MARK}${token}"` : token));
  return marked.length === text.length ? value : unmark(JSON.parse(marked));
}

/** As `JSON.stringify`, but a BigInt is written as a number with all its digits. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // Any fault other than a BigInt is thrown again here.
    const marked = JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? MARK + item : item));
    return marked.replace(MARKED, '$1');
  }
}
