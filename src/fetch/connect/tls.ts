import { isIP, type Socket } from 'node:net';
import type { SecureContext, SecureContextOptions, TLSSocket } from 'node:tls';
import { lazy } from '../../load.ts';
import type { RequestSettings } from '../../options/request-options.ts';
import { BoundedMap } from '../bounded-map.ts';
import { Fault, reasonOf, tlsAlert } from '../fault.ts';

const tls = lazy<typeof import('node:tls')>('node:tls');
const crypto = lazy<typeof import('node:crypto')>('node:crypto');

const MAX_CONTEXTS = 64;
const MAX_SESSIONS = 1000;

/** Equal for settings that make the same TLS connections. */
export function tlsIdentity({ cert, key, passphrase, cacert, insecure }: RequestSettings): string {
  if (!cert && !key && !cacert) return String(insecure);
  const hash = crypto().createHash('sha256');
  for (const part of [cert, key, passphrase, cacert]) hash.update(`${part?.length}:`).update(part ?? '');
  return `${insecure} ${hash.digest('base64')}`;
}

interface Handshake {
  host: string;
  context: SecureContext;
  insecure: boolean;
  protocols: string[];
  /** Handshakes with one key resume each other's sessions. Resuming verifies nothing anew. */
  sessionKey?: string;
}

/** Makes TLS connections, sharing contexts and sessions between them. */
export class Tls {
  readonly #contexts = new BoundedMap<string, SecureContext>(MAX_CONTEXTS);
  readonly #sessions = new BoundedMap<string, Buffer>(MAX_SESSIONS);

  /** Throws a `Fault` for a certificate or key that cannot be used. */
  context(settings: RequestSettings, showsCertificate: boolean): SecureContext {
    const key = `${showsCertificate} ${tlsIdentity(settings)}`;
    const context = this.#contexts.get(key) ?? createContext(settings, showsCertificate);
    this.#contexts.set(key, context);
    return context;
  }

  /** The returned socket owns `socket`. Rejects with a `Fault` or the signal's reason. */
  secure(socket: Socket, handshake: Handshake, signal: AbortSignal): Promise<TLSSocket> {
    const { host, sessionKey } = handshake;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const secured = tls().connect({
        socket,
        host,
        servername: isIP(host) ? undefined : host.replace(/\.$/, ''),
        secureContext: handshake.context,
        rejectUnauthorized: !handshake.insecure,
        ALPNProtocols: handshake.protocols,
        session: sessionKey ? this.#sessions.get(sessionKey) : undefined,
      });
      signal.addEventListener('abort', () => {
        secured.destroy();
        reject(signal.reason);
      });
      if (sessionKey) secured.on('session', (session) => this.#sessions.set(sessionKey, session));
      secured.once('secureConnect', () => resolve(secured));
      secured.on('error', (error) => {
        if (sessionKey) this.#sessions.delete(sessionKey);
        reject(handshakeFault(error, Boolean(secured.authorizationError)));
      });
    });
  }
}

function handshakeFault(cause: NodeJS.ErrnoException, isUnverified: boolean): Fault {
  const reason = reasonOf(cause);
  if (isUnverified) {
    const mend = 'Name its authority with --cacert, or do without the check with --insecure';
    return new Fault('TLS', `the certificate cannot be trusted (${reason}). ${mend}`, { cause });
  }
  if (/^(ECONNRESET|EPIPE|ETIMEDOUT)$/.test(cause.code ?? '')) {
    return new Fault('CONNECTION', 'the server hung up during the TLS handshake', { cause });
  }
  const mend = /wrong version number|packet length/.test(reason) ? '. If the port has no TLS, use http://' : '';
  return tlsAlert(cause) ?? new Fault('TLS', `the TLS handshake failed (${reason})${mend}`, { cause });
}

function createContext(settings: RequestSettings, showsCertificate: boolean): SecureContext {
  const { cacert } = settings;
  // OpenSSL passes over what it cannot read, and would then trust nobody.
  if (cacert && !isPem(cacert)) throw new Fault('INVALID_OPTIONS', '--cacert holds no PEM certificate');
  if (settings.key && !settings.cert) throw new Fault('INVALID_OPTIONS', '--key needs --cert');
  try {
    return tls().createSecureContext({
      // Browsers still talk to servers from before RFC 5746.
      secureOptions: crypto().constants.SSL_OP_LEGACY_SERVER_CONNECT,
      ca: cacert && Buffer.from(cacert),
      ...(showsCertificate && clientCertificate(settings)),
    });
  } catch (cause) {
    const what = `the client certificate cannot be used (${reasonOf(cause)}). Check --cert, --key and --passphrase`;
    throw new Fault('INVALID_OPTIONS', what, { cause });
  }
}

function clientCertificate({ cert, key, passphrase }: RequestSettings): SecureContextOptions {
  if (!cert) return {};
  return isPem(cert)
    ? { cert: Buffer.from(cert), key: Buffer.from(key ?? cert), passphrase }
    : { pfx: Buffer.from(cert), passphrase };
}

function isPem(bytes: Uint8Array): boolean {
  return Buffer.from(bytes).includes('CERTIFICATE-----');
}
