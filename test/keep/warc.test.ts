import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { WARCParser } from 'warcio';
import { scratch } from '../support/cli.ts';
import { collect, startCrawl } from '../support/crawl.ts';
import { numbered, page, redirect, serve, upTo } from '../support/site.ts';

function sha1(bytes: Uint8Array) {
  const bits = [...createHash('sha1').update(bytes).digest()].map((byte) => byte.toString(2).padStart(8, '0')).join('');
  return `sha1:${bits.replace(/.{5}/g, (five) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[Number.parseInt(five, 2)])}`;
}

/** The responses, as another library reads them, with each digest checked. */
async function responsesIn(file: string) {
  const responses = [];
  for await (const record of new WARCParser(createReadStream(file))) {
    const body = Buffer.from(await record.readFully(true));
    if (record.warcType !== 'response') continue;
    expect(record.warcPayloadDigest).toBe(sha1(body));
    responses.push({
      path: new URL(record.warcTargetURI ?? '').pathname,
      status: record.httpHeaders?.statusCode,
      body: body.toString(),
    });
  }
  return responses.filter(({ path }) => path !== '/robots.txt');
}

test('every hop is there: redirects, errors, compressed pages and streamed files', async () => {
  const big = 'x'.repeat(2 << 20);
  const home = page('Home', '/old', '/big');
  const site = await serve({
    '/': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(home) },
    '/old': redirect('/gone'),
    '/big': { headers: { 'content-type': 'application/zip' }, body: big },
  });
  const warc = join(scratch(), 'site.warc.gz');
  await collect(site.url, { warc, save: scratch(), types: '*/*' });
  expect((await responsesIn(warc)).sort((a, b) => a.path.localeCompare(b.path))).toEqual([
    { path: '/', status: 200, body: home },
    { path: '/big', status: 200, body: big },
    { path: '/gone', status: 404, body: '' },
    { path: '/old', status: 302, body: '' },
  ]);
  expect(existsSync(`${warc}.parts`)).toBe(false);
});

test('credentials are left out', async () => {
  const site = await serve({
    '/': { headers: { 'set-cookie': 'session=secret' }, body: page('Home', '/next') },
    '/next': page('Next'),
  });
  const warc = join(scratch(), 'site.warc.gz');
  await collect(site.url, {
    warc,
    user: 'me:secret',
    cookie: 'a=secret',
    headers: { 'x-key': 'secret' },
    form: { password: 'secret' },
  });
  const text = gunzipSync(readFileSync(warc)).toString();
  expect(text).toMatch(/POST \/ HTTP\/1\.1.*GET \/next HTTP\/1\.1/s);
  expect(text).not.toMatch(/secret|authorization/i);
});

test('a worker that reaches its limit leaves the parts to one that has written nothing yet', async () => {
  let first: Promise<unknown>;
  const site = await serve({
    '/': page('Home', '/late'),
    '/late': ({ n }) => (n === 1 ? undefined : first.then(() => page('Late'))),
  });
  const options = { warc: join(scratch(), 'site.warc.gz'), state: scratch() };
  first = collect(site.url, { ...options, maxTime: '1s' });
  await site.reached(2);
  await collect(site.url, options);
  expect((await responsesIn(options.warc)).map(({ path }) => path).sort()).toEqual(['/', '/late']);
});

test('each page is there once, after kills, a limit and two workers', async () => {
  const site = await serve(numbered(500, 5));
  const cwd = scratch();
  const args = [site.url, '--warc', 'site.warc.gz', '--state', 'state'];
  for (const _ of upTo(3)) {
    const child = startCrawl(args, cwd);
    await site.reached(site.hits.length + 60);
    child.kill('SIGKILL');
    await child.exit;
  }
  await startCrawl([...args, '--max-pages', 250], cwd).exit;
  expect(await responsesIn(join(cwd, 'site.warc.gz'))).toHaveLength(250);
  await Promise.all(upTo(2).map(() => startCrawl(args, cwd).exit));
  const paths = (await responsesIn(join(cwd, 'site.warc.gz'))).map(({ path }) => path);
  expect([paths.length, new Set(paths).size]).toEqual([500, 500]);

  await startCrawl([...args, '--fresh', '--max-pages', 3], cwd).exit;
  expect(await responsesIn(join(cwd, 'site.warc.gz'))).toHaveLength(3);
});
