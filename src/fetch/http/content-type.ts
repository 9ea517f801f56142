/** What servers send when they do not know. A browser sniffs these too. */
const UNKNOWN_TYPES = new Set(['unknown/unknown', 'application/unknown', '*/*']);

/** The media type that a `Content-Type` header declares, if any. Of several, the last counts. */
export function declaredType(header: string | undefined): string | undefined {
  if (header === undefined) return undefined;
  const values = header.includes(',') ? header.replace(/"[^"]*"/g, '').split(',') : [header];
  for (let index = values.length - 1; index >= 0; index--) {
    const type = /^\s*([\w.+*-]+\/[\w.+*-]+)/.exec(values[index] as string)?.[1]?.toLowerCase();
    if (type && !UNKNOWN_TYPES.has(type)) return type;
  }
  return undefined;
}

/** Whether `type` is among `patterns`, as `--types` writes them. */
export function isWanted(type: string, patterns: readonly string[] | undefined): boolean {
  if (!patterns || patterns.includes(type)) return true;
  return patterns.some((pattern) => {
    const [start = '', end] = pattern.split('*');
    return pattern === '*/*' || (end !== undefined && type.startsWith(start) && type.endsWith(end));
  });
}
