import { CrawlError, messageOf } from '../errors.ts';
import type { Source } from './kinds.ts';
import { suggest } from './nearest.ts';
import type { Option, Schema, SettingsOf } from './option.ts';

/** Options from one source. `place` says where a key stands in a file, as `shop.yaml:3`. */
export interface Layer {
  values: object;
  source: Source;
  place?: (key: string) => string;
}

/** The long flag of an option, without dashes and without `no-`. */
function flagName({ flag }: Option): string {
  return /--(?:no-)?([\w-]+)/.exec(flag)?.[1] ?? '';
}

/** The option that `key` means: its own name, or its flag's in camel case or kebab case. */
export function optionNamed(schema: Schema, key: string): string | undefined {
  if (Object.hasOwn(schema, key)) return key;
  const kebab = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return Object.entries(schema).find(([, option]) => flagName(option) === kebab)?.[0];
}

/** Checks the options that one layer gives. Throws `INVALID_OPTIONS`. */
export function parseLayer<S extends Schema>(schema: S, { values, source, place }: Layer): Partial<SettingsOf<S>> {
  const parsed: Record<string, unknown> = {};
  for (const [key, input] of Object.entries(values)) {
    if (input === undefined || input === null) continue;
    const where = place ? `${place(key)}: ` : '';
    const name = optionNamed(schema, key);
    const option = name && schema[name];
    if (!option) {
      throw new CrawlError('INVALID_OPTIONS', `${where}Unknown option '${key}'.${suggest(key, Object.keys(schema))}`);
    }
    try {
      parsed[name] = option.kind.parse(input as never, source);
    } catch (cause) {
      const label = source === 'flag' ? `--${flagName(option)}` : key;
      throw new CrawlError('INVALID_OPTIONS', `${where}${label}: ${messageOf(cause)}`, { cause });
    }
  }
  return parsed as Partial<SettingsOf<S>>;
}

/** `settings` with `changes` on top. Headers are merged by name; any other option is replaced whole. */
export function override<Settings extends object>(settings: Settings, changes: Partial<Settings>): Settings {
  const merged = { ...settings, ...changes };
  if ('headers' in settings && 'headers' in changes) {
    Object.assign(merged, { headers: { ...(settings.headers as object), ...(changes.headers as object) } });
  }
  return merged;
}

/** The defaults of `schema`, overridden by each layer in turn. Throws `INVALID_OPTIONS`. */
export function parseOptions<S extends Schema>(schema: S, ...layers: Layer[]): SettingsOf<S> {
  const values = Object.fromEntries(Object.entries(schema).map(([name, option]) => [name, option.default]));
  const defaults = parseLayer(schema, { values, source: 'code' }) as SettingsOf<S>;
  return layers.reduce((settings, layer) => override(settings, parseLayer(schema, layer)), defaults);
}
