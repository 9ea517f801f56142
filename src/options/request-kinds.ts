import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { lazy } from '../load.ts';
import { readTextFile } from '../text-file.ts';
import { expected, type Kind, list, pairs, text } from './kinds.ts';

const labels = lazy<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');

const TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/;

export const method: Kind<string, string> = {
  parse(input) {
    if (typeof input !== 'string' || !TOKEN.test(input) || /^connect$/i.test(input)) {
      throw expected('a method such as GET or POST', input);
    }
    return input.toUpperCase();
  },
};

/** As a flag, `@file` stands for that file's bytes. */
export const body: Kind<string | Uint8Array, string | Uint8Array> = {
  parse(input, source) {
    if (typeof input !== 'string' && !(input instanceof Uint8Array)) throw new Error('expected text or bytes');
    return source === 'flag' && typeof input === 'string' && input.startsWith('@')
      ? readFileSync(input === '@-' ? 0 : input.slice(1))
      : input;
  },
};

type FormValue = string | number | boolean;
const formPairs = pairs<FormValue | FormValue[]>('=', 'name=value');

/** To a URL-encoded body. */
export const form: Kind<Parameters<typeof formPairs.parse>[0], string> = {
  repeats: true,
  parse(input, source) {
    const encoded = new URLSearchParams();
    for (const [name, values] of formPairs.parse(input, source)) {
      for (const value of [values].flat()) {
        if (value === undefined || typeof value === 'object') throw new Error(`expected text for the field '${name}'`);
        encoded.append(name, String(value));
      }
    }
    return encoded.toString();
  },
};

export const headerValue: Kind<string, string> = {
  parse(input) {
    if (typeof input !== 'string' && typeof input !== 'number') throw new Error('expected text as a header value');
    // biome-ignore lint/suspicious/noControlCharactersInRegex: they would end the header and begin another
    if (/[\0-\x08\n-\x1f\x7f]/.test(input)) throw new Error('a header cannot hold a line break or control character');
    return String(input).trim();
  },
};

const headerPairs = pairs<string>(':', 'Name: value');

/** To an object with lower-case names. */
export const headers: Kind<Record<string, string> | string | string[], Record<string, string>> = {
  repeats: true,
  parse(input, source) {
    const parsed = new Map<string, string>();
    for (const [given, value] of headerPairs.parse(input, source)) {
      const name = given.toLowerCase();
      if (!TOKEN.test(name)) throw expected('a header name', given);
      const values = [parsed.get(name) ?? [], headerValue.parse(value, source)].flat();
      parsed.set(name, values.join(name === 'cookie' ? '; ' : ', '));
    }
    return Object.fromEntries(parsed);
  },
};

/** A cookie that the user gave. Only one from a file has a domain. */
export interface UserCookie {
  name: string;
  value: string;
  domain?: string;
  subdomains?: boolean;
  path?: string;
  secure?: boolean;
  expiresAtMs?: number;
}

const COOKIE_LINE = /^(\S+)\s+(true|false)\s+([^\t]+)\t(true|false)\t(-?\d+(?:\.\d+)?|)\t([^\t]*)(?:\t(.*))?$/i;
/** Copying from a terminal turns the tabs into spaces. */
const PASTED_COOKIE_LINE = /^(\S+) +(true|false) +(\S+) +(true|false) +(-?\d+(?:\.\d+)?) +(\S+) *(.*)$/i;

function readCookieFile(path: string): UserCookie[] {
  return readTextFile(path)
    .split(/\r\n?|\n/)
    .flatMap((raw, index) => {
      const line = raw.trim().replace(/^#HttpOnly_/i, '');
      if (line === '' || line.startsWith('#')) return [];
      const fields = (line.includes('\t') ? COOKIE_LINE : PASTED_COOKIE_LINE).exec(line);
      if (!fields) throw new Error(`line ${index + 1} of ${path} does not have the seven fields of a cookies.txt`);
      const [, domain = '', subdomains = '', cookiePath, secure = '', expires, name = '', value = ''] = fields;
      return {
        name: headerValue.parse(name, 'file'),
        value: headerValue.parse(value, 'file'),
        domain: domain.replace(/^\./, '').toLowerCase(),
        subdomains: /true/i.test(subdomains),
        path: cookiePath,
        secure: /true/i.test(secure),
        expiresAtMs: Number(expires) > 0 ? Number(expires) * 1000 : undefined,
      };
    });
}

/** `k=v; k2=v2`, or the path of a cookies.txt. */
export const cookies: Kind<string | string[], UserCookie[]> = {
  repeats: true,
  parse: (input, source) =>
    list(headerValue)
      .parse(input, source)
      .flatMap((item) => {
        if (!item.includes('=')) return readCookieFile(item);
        const parts = item.split(';').filter((part) => part.trim() !== '');
        return pairs<string>('=', 'k=v; k2=v2')
          .parse(parts, source)
          .map(([name, value]) => ({ name, value: value.trim() }));
      }),
};

export const user: Kind<string, { name: string; password: string }> = {
  parse(input, source) {
    const [name = '', ...rest] = headerValue.parse(input, source).split(':');
    if (rest.length === 0) throw new Error("expected the form 'name:password'");
    return { name, password: rest.join(':') };
  },
};

/** Checks a proxy's address, and returns it as a URL. The message leaves the address out: it may hold a password. */
export function proxyUrl(address: string): string {
  const href = address.includes('://') ? address : `http://${address}`;
  if (!URL.parse(href) || !/^(https?|socks5h?):\/\/./i.test(href)) {
    throw new Error('expected an http://, https:// or socks5:// address, with any password percent-encoded');
  }
  return new URL(href).href;
}

/** To proxy URLs; `none` to an empty list. `@file` stands for that file's lines. */
export const proxies: Kind<string | string[], string[]> = {
  repeats: true,
  parse: (input, source) =>
    list(text)
      .parse(input, source)
      .flatMap((item) => {
        if (!item.startsWith('@')) return item === 'none' ? [] : proxyUrl(item);
        const lines = readTextFile(item.slice(1)).match(/^[ \t]*[^#\s]\S*/gm);
        if (!lines) throw new Error(`${item.slice(1)} lists no proxy`);
        return lines.map((line) => proxyUrl(line.trim()));
      }),
};

/** A path or the content itself, to bytes. */
export const certificate: Kind<string | Uint8Array, Uint8Array> = {
  parse(input, source) {
    if (input instanceof Uint8Array) return input;
    const given = text.parse(input, source);
    return given.includes('-----BEGIN ') ? Buffer.from(given) : readFileSync(given);
  },
};

/** A label to the name of its WHATWG encoding, in lower case. */
export const encoding: Kind<string, string> = {
  parse(input, source) {
    const name = labels().normalizeEncoding(text.parse(input, source));
    if (!name) throw expected('an encoding such as utf-8, gbk or windows-1252', input);
    return name;
  },
};

/** A type, or a pattern with `*` for the subtype or for both parts. */
export const mediaType: Kind<string, string> = {
  parse(input) {
    if (!/^(\*\/\*|[\w.+-]+\/(\*(\+\w+)?|[\w.+-]+))$/.test(input)) {
      throw expected('a type such as text/html, image/* or */*', input);
    }
    return input.toLowerCase();
  },
};

export interface Resolution {
  /** A host name, or `*`. */
  host: string;
  port: number;
  addresses: string[];
}

export const resolution: Kind<string, Resolution> = {
  parse(input) {
    const [, host = '', port, rest = ''] = /^([^:]+):(\d+):(.+)$/.exec(input) ?? [];
    const addresses = rest.split(',').map((address) => address.replace(/^\[|\]$/g, ''));
    if (!addresses.every(isIP)) throw expected('host:port:address, such as example.com:443:192.0.2.1', input);
    return { host: host.toLowerCase(), port: Number(port), addresses };
  },
};
