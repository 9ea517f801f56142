import { VERSION } from '../version.ts';
import { boolean, choice, duration, integer, list, positive, size, text } from './kinds.ts';
import { group, type InputOf, type SettingsOf } from './option.ts';
import * as kinds from './request-kinds.ts';

/** The options of one request. `fetch` and `crawl` both take them, and a crawl's request can override them. */
export const requestOptions = {
  ...group('Request', {
    method: {
      kind: kinds.method,
      flag: '-X, --method <method>',
      help: 'GET, or POST with a body; in a crawl, for the start URLs only',
      shapesResult: true,
    },
    body: {
      kind: kinds.body,
      flag: '-d, --body <text|@file>',
      help: 'a body, sent as URL-encoded unless a header says otherwise',
      shapesResult: true,
    },
    form: { kind: kinds.form, flag: '--form <name=value>', help: 'a field of a form to post', shapesResult: true },
    headers: {
      kind: kinds.headers,
      flag: "-H, --header <'Name: value'>",
      help: "a header, for the start URLs' own sites only",
      default: {},
      shapesResult: true,
    },
    userAgent: {
      kind: kinds.headerValue,
      flag: '-A, --user-agent <text>',
      help: 'the user agent; its first word is the robots.txt token',
      default: `antcrawl/${VERSION}`,
    },
    referer: { kind: kinds.headerValue, flag: '--referer <url>', help: 'the referer, in place of the linking page' },
    cookie: {
      kind: kinds.cookies,
      flag: "-b, --cookie <'k=v; k2=v2'|file>",
      help: 'cookies, or a cookies.txt file',
      default: [],
      shapesResult: true,
    },
    user: {
      kind: kinds.user,
      flag: '-u, --user <name:password>',
      help: 'credentials for Basic and Digest',
      shapesResult: true,
    },
  }),
  ...group('Connection', {
    proxy: {
      kind: kinds.proxies,
      flag: '--proxy <url|@file|none>',
      help: 'an http, https or socks5 proxy, in place of HTTP_PROXY, HTTPS_PROXY and NO_PROXY; several rotate',
    },
    cert: { kind: kinds.certificate, flag: '--cert <file>', help: 'a client certificate, PEM or PKCS#12' },
    key: { kind: kinds.certificate, flag: '--key <file>', help: "the client certificate's key" },
    passphrase: { kind: text, flag: '--passphrase <text>', help: 'the passphrase of the key or the PKCS#12 file' },
    cacert: { kind: kinds.certificate, flag: '--cacert <file>', help: 'the authorities to trust, PEM' },
    insecure: { kind: boolean, flag: '--insecure', help: "do not verify the server's certificate", default: false },
    http: {
      kind: choice('1.0', '1.1', '2', 'auto'),
      flag: '--http <1.0|1.1|2|auto>',
      help: 'the HTTP version; auto takes 2 where TLS offers it',
      default: 'auto',
    },
    expectContinue: {
      kind: boolean,
      flag: '--expect-continue',
      help: 'send a body only after "100 Continue"',
      default: false,
    },
    continueTimeout: {
      kind: duration,
      flag: '--continue-timeout <duration>',
      help: 'how long to wait for "100 Continue"',
      default: '350ms',
    },
    resolve: {
      kind: list(kinds.resolution),
      flag: '--resolve <host:port:address>',
      help: 'use this address in place of DNS',
      default: [],
    },
    allowPrivate: {
      kind: boolean,
      flag: '--allow-private',
      help: 'contact private, loopback and link-local addresses also for sites that you did not name',
      default: false,
      shapesResult: true,
    },
  }),
  ...group('Limits', {
    connectTimeout: {
      kind: positive(duration),
      flag: '--connect-timeout <duration>',
      help: 'for DNS, the connection and TLS',
      default: '10s',
    },
    idleTimeout: {
      kind: positive(duration),
      flag: '--idle-timeout <duration>',
      help: 'for a server that sends nothing',
      default: '30s',
    },
    timeout: {
      kind: positive(duration),
      flag: '--timeout <duration>',
      help: 'for a whole attempt, body included',
      default: '100s',
    },
    maxTime: {
      kind: positive(duration),
      flag: '--max-time <duration>',
      help: 'for a whole fetch with its retries, or a whole run of crawl',
    },
    maxSize: {
      kind: size,
      flag: '--max-size <size>',
      help: 'decompressed bytes of a body: 32mb, or no limit for one that is streamed to a file',
    },
    types: {
      kind: list(kinds.mediaType, ','),
      flag: '--types <type,...>',
      help: 'the bodies to download: all for fetch; HTML for crawl, and with routes also JSON, XML and text',
      shapesResult: true,
    },
    limitRate: { kind: positive(size), flag: '--limit-rate <size>', help: 'bytes a second, for each response' },
    maxRedirects: {
      kind: integer(0, 1000),
      flag: '--max-redirects <n>',
      help: 'redirects to follow; 0 returns the redirect itself',
      default: 20,
      shapesResult: true,
    },
  }),
  ...group('Retries', {
    retries: { kind: integer(0), flag: '--retries <n>', help: 'for network faults, 408, 429 and 5xx', default: 2 },
    retryDelay: {
      kind: duration,
      flag: '--retry-delay <duration>',
      help: 'the first wait, which doubles, with jitter',
      default: '1s',
    },
    retryMaxDelay: { kind: duration, flag: '--retry-max-delay <duration>', help: 'the longest wait', default: '60s' },
    retryStatus: {
      kind: list(integer(200, 599), ','),
      flag: '--retry-status <status,...>',
      help: 'more statuses to retry',
      default: [],
    },
    retryUnsafe: {
      kind: boolean,
      flag: '--retry-unsafe',
      help: 'resend a POST even where it may have been acted on',
      default: false,
    },
    retryEmpty: {
      kind: integer(0),
      flag: '--retry-empty <n>',
      help: 'retries of an empty 200 to a GET, counted apart; after them it is delivered',
      default: 2,
    },
    retryEmptyDelay: {
      kind: duration,
      flag: '--retry-empty-delay <duration>',
      help: 'the wait for those, in place of --retry-delay',
    },
  }),
  ...group('Reading', {
    encoding: {
      kind: kinds.encoding,
      flag: '--encoding <name>',
      help: 'read text in this encoding, whatever the page says',
      shapesResult: true,
    },
    defaultEncoding: {
      kind: kinds.encoding,
      flag: '--default-encoding <name>',
      help: 'the encoding of a page that names none, in place of detection',
      shapesResult: true,
    },
  }),
};

/** The request options, as code passes them. docs/options.md describes each. */
export type RequestOptions = InputOf<typeof requestOptions>;
export type RequestSettings = SettingsOf<typeof requestOptions>;
