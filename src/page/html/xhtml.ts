const EMPTY_ELEMENT = /<(?!br\b)([a-z][\w:-]*)((?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*')){0,256})\s*\/>/g;

/** Markup that HTML's rules read as it was meant. To them, XHTML's `<script/>` would open a script that never ends. */
export function asHtml(markup: string, type: string): string {
  return type === 'application/xhtml+xml' ? markup.replace(EMPTY_ELEMENT, '<$1$2></$1>') : markup;
}
