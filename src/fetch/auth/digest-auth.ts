import { lazy } from '../../load.ts';

const crypto = lazy<typeof import('node:crypto')>('node:crypto');

/** Strongest first, with Node's name for each. */
const ALGORITHMS = new Map([
  ['sha-512-256', 'sha512-256'],
  ['sha-256', 'sha256'],
  ['md5', 'md5'],
]);

type Parameters = Record<string, string | undefined>;

/** A server's Digest challenge (RFC 7616), which answers any number of requests. */
export class DigestChallenge {
  readonly #parameters: Parameters;
  readonly #hashName: string;
  #uses = 0;

  /** The strongest Digest challenge in a `WWW-Authenticate` header that we can answer. */
  static from(header: string): DigestChallenge | undefined {
    const offers = digestOffers(header);
    for (const [name, hashName] of ALGORITHMS) {
      const offer = offers.find(({ algorithm = 'md5' }) => algorithm.toLowerCase().replace(/-sess$/, '') === name);
      if (offer?.nonce !== undefined) return new DigestChallenge(offer, hashName);
    }
    return undefined;
  }

  private constructor(parameters: Parameters, hashName: string) {
    this.#parameters = parameters;
    this.#hashName = hashName;
  }

  /** The `Authorization` header. Each character of `login`, which is `name:password`, is one byte. */
  answer(login: string, { method, path, body }: { method: string; path: string; body?: Uint8Array }): string {
    const { realm = '', nonce = '', opaque, algorithm, qop: qops = '' } = this.#parameters;
    const digest = (data: Uint8Array) => crypto().createHash(this.#hashName).update(data).digest('hex');
    const hash = (...parts: string[]) => digest(Buffer.from(parts.join(':'), 'latin1'));
    const [name = '', ...password] = login.split(':');
    const qop = ['auth', 'auth-int'].find((each) =>
      qops
        .toLowerCase()
        .split(/[\s,]+/)
        .includes(each),
    );
    const count = (++this.#uses).toString(16).padStart(8, '0');
    const cnonce = crypto().randomBytes(16).toString('hex');
    const secret = hash(name, realm, ...password);
    const key = /-sess$/i.test(algorithm ?? '') ? hash(secret, nonce, cnonce) : secret;
    const subject = qop === 'auth-int' ? hash(method, path, digest(body ?? new Uint8Array())) : hash(method, path);
    const response = qop ? hash(key, nonce, count, cnonce, qop, subject) : hash(key, nonce, subject);
    const quoted = Object.entries({ username: name, realm, nonce, uri: path, response, opaque, cnonce: qop && cnonce });
    const fields = quoted.flatMap(([field, value]) =>
      value === undefined ? [] : `${field}="${value.replace(/["\\]/g, '\\$&')}"`,
    );
    if (algorithm) fields.push(`algorithm=${algorithm}`);
    if (qop) fields.push(`qop=${qop}`, `nc=${count}`);
    return `Digest ${fields.join(', ')}`;
  }
}

function digestOffers(header: string): Parameters[] {
  const offers: Parameters[] = [];
  let offer: Parameters = {};
  for (const [, word = '', quoted, bare] of header.matchAll(/([\w-]+)(?: ?= ?(?:"((?:[^"\\]|\\.)*)"?|([^\s,]*)))?/g)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value !== undefined) offer[word.toLowerCase()] = value;
    else {
      offer = {};
      if (word.toLowerCase() === 'digest') offers.push(offer);
    }
  }
  return offers;
}
