import { expect, it } from 'vitest';
import { certificate } from '../support/certificate.ts';
import { redirect, serve, upTo } from '../support/site.ts';
import { codeOf, failure, fetcher, get, secureServer } from './support.ts';

const done = (_request, response) => response.end('done');
const whoAsks = (request, response) => response.end(request.socket.getPeerCertificate().subject?.CN ?? 'nobody');

it('verifies the authority and the name, and does not retry a refusal', async () => {
  const { url, port, cacert, server } = await secureServer((request, response) =>
    response.end(request.socket.servername || 'none'),
  );
  let connections = 0;
  server.on('connection', () => connections++);
  expect(await failure(get(url, { retries: 2 }))).toMatchObject({
    code: 'TLS',
    sent: false,
    message: expect.stringMatching('--cacert'),
  });
  expect(connections).toBe(1);
  const options = { cacert, resolve: `*:${port}:127.0.0.1` };
  expect(await codeOf(get(`https://other.test:${port}/`, options))).toBe('TLS');
  expect((await get(`https://site.test:${port}/`, options)).text).toBe('site.test');
  expect((await get(url, { insecure: true })).text).toBe('none');
});

it('does not let an unverified connection or session serve a request that verifies', async () => {
  const { url } = await secureServer(done);
  const { fetch } = fetcher();
  await fetch(url, { insecure: true });
  expect(await codeOf(fetch(url))).toBe('TLS');
});

it('resumes sessions', async () => {
  const { url, cacert, seen } = await secureServer(done);
  const { fetch } = fetcher({ cacert, http: '1.0' });
  for (const _ of upTo(3)) await fetch(url);
  expect(seen).toEqual({ connections: 3, resumed: 2 });
});

it('says so where the port has no TLS', async () => {
  const site = await serve({});
  expect(await failure(get(site.url.replace('http', 'https')))).toMatchObject({
    code: 'TLS',
    message: expect.stringMatching('use http://'),
  });
});

it.each(['1.1', '2'])('shows a client certificate in each form over HTTP/%s', async (http) => {
  const { cert, key, certFile, keyFile, pkcs12 } = certificate('client');
  const { url, cacert } = await secureServer(whoAsks, { ca: cert, requestCert: true, rejectUnauthorized: true });
  for (const identity of [
    { cert: certFile, key: keyFile },
    { cert: key + cert },
    { cert: pkcs12('pw'), passphrase: 'pw' },
  ]) {
    expect((await get(url, { http, cacert, ...identity })).text).toBe('client');
  }
  expect(await failure(get(url, { http, cacert }))).toMatchObject({
    code: 'TLS',
    message: expect.stringMatching('--cert'),
  });
});

it('shows it to no other site, even over a connection that has seen it', async () => {
  const { cert, key } = certificate('client');
  const { url, cacert } = await secureServer(whoAsks, { ca: cert, requestCert: true, rejectUnauthorized: false });
  const site = await serve({ '/': redirect(url) });
  const { fetch } = fetcher({ cacert, cert, key, allowPrivate: true });
  expect([(await fetch(url)).text, (await fetch(site.url)).text]).toEqual(['client', 'nobody']);
});

it('refuses certificates that cannot be used, before connecting', async () => {
  const { cert, key, pkcs12 } = certificate('client');
  const { url, seen } = await secureServer(done);
  const mistakes = [
    { cert },
    { key },
    { cert, key: certificate().key },
    { cert: pkcs12('pw'), passphrase: 'no' },
    { cacert: key },
  ];
  for (const options of mistakes)
    expect(await codeOf(get(url, { insecure: true, ...options }))).toBe('INVALID_OPTIONS');
  expect(seen.connections).toBe(0);
});
