import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './cli.ts';

/** A self-signed certificate for 127.0.0.1, 127.0.0.2 and `name`, as text and as files. */
export function certificate(name = 'site.test') {
  const cwd = scratch();
  const openssl = (line: string) =>
    execFileSync('openssl', line.split(' '), { cwd, stdio: ['ignore', 'pipe', 'ignore'] });
  const subject = `-subj /CN=${name} -addext subjectAltName=IP:127.0.0.1,IP:127.0.0.2,DNS:${name}`;
  openssl(`req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 ${subject} -keyout key -out cert`);
  const [keyFile, certFile] = [join(cwd, 'key'), join(cwd, 'cert')];
  return {
    key: readFileSync(keyFile, 'utf8'),
    cert: readFileSync(certFile, 'utf8'),
    keyFile,
    certFile,
    pkcs12: (passphrase: string) => openssl(`pkcs12 -export -in cert -inkey key -passout pass:${passphrase}`),
  };
}
