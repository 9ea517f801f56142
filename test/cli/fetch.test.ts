import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, it, vi } from 'vitest';
import { antcrawl, scratch } from '../support/cli.ts';
import { httpProxy } from '../support/proxies.ts';
import { redirect, serve } from '../support/site.ts';

const GBK = Buffer.concat([Buffer.from('<meta charset=gbk>'), Buffer.from('d6d0cec4', 'hex')]);
const gbkPage = { headers: { 'content-type': 'text/html' }, body: GBK };
const half = (_hit, response) =>
  void response.writeHead(200, { 'content-type': 'a/b', 'content-length': 9 }).write('half');

it('prints text as UTF-8, and nothing else', async () => {
  const site = await serve({ '/': gbkPage });
  expect(await antcrawl(['fetch', site.url]).exit).toEqual({ code: 0, stdout: '<meta charset=gbk>中文', stderr: '' });
});

it('saves the bytes, in a folder that it makes, and describes the response', async () => {
  const site = await serve({ '/': redirect('/b'), '/b': gbkPage });
  const cwd = scratch();
  const { stdout } = await antcrawl(['fetch', site.url, '--info', '-o', 'new/page'], { cwd }).exit;
  expect([readdirSync(join(cwd, 'new')), readFileSync(join(cwd, 'new/page'))]).toEqual([['page'], GBK]);
  expect(JSON.parse(stdout)).toMatchObject({
    url: `${site.url}b`,
    status: 200,
    redirects: [site.url],
    attempts: 1,
    encoding: 'GBK',
    bytes: GBK.length,
    httpVersion: '1.1',
    timings: { totalMs: expect.any(Number) },
  });
});

it('saves a body that is too large for memory, unless a limit is given', async () => {
  const site = await serve({
    '/': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(Buffer.alloc(33 << 20)) },
  });
  const cwd = scratch();
  await antcrawl(['fetch', site.url, '-o', 'big'], { cwd }).exit;
  const { stderr } = await antcrawl(['fetch', site.url, '-o', 'small', '--max-size', '1mb'], { cwd }).exit;
  expect([readdirSync(cwd), statSync(join(cwd, 'big')).size]).toEqual([['big'], 33 << 20]);
  expect(stderr).toContain('TOO_LARGE');
});

it('leaves the old file where an empty body is followed by a cut one', async () => {
  const site = await serve({ '/': (hit, response) => (hit.n === 1 ? '' : half(hit, response)) });
  const cwd = scratch();
  writeFileSync(join(cwd, 'file'), 'old');
  const flags = ['-o', 'file', '--retries', 0, '--retry-delay', 0, '--idle-timeout', 1];
  const { code } = await antcrawl(['fetch', site.url, ...flags], { cwd }).exit;
  expect([code, readdirSync(cwd), readFileSync(join(cwd, 'file'), 'utf8')]).toEqual([1, ['file'], 'old']);
});

it('leaves no file when it is interrupted', async () => {
  const site = await serve({ '/': half });
  const cwd = scratch();
  const child = antcrawl(['fetch', site.url, '-o', 'file'], { cwd });
  await vi.waitFor(() => expect(readdirSync(cwd)).toHaveLength(1), 20_000);
  child.kill('SIGINT');
  expect([(await child.exit).code, readdirSync(cwd)]).toEqual([130, []]);
});

it('writes through a link, keeps permissions, and takes - for stdout', async () => {
  const site = await serve({ '/': 'new' });
  const cwd = scratch();
  const [file, link] = [join(cwd, 'file'), join(cwd, 'link')];
  writeFileSync(file, 'old');
  chmodSync(file, 0o600);
  symlinkSync(file, link);
  await antcrawl(['fetch', site.url, '-o', link]).exit;
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([
    'new',
    0o600,
    true,
  ]);
  expect((await antcrawl(['fetch', site.url, '-o', '-']).exit).stdout).toBe('new');
});

it('exits with 2 for bad usage, before it sends, and with 1 for what a server does', async () => {
  const site = await serve({ '/': redirect('ftp://site.test/') });
  expect((await antcrawl(['fetch', site.url, '-o', '.']).exit).code).toBe(2);
  expect(site.hits).toEqual([]);
  expect(await antcrawl(['fetch', site.url]).exit).toMatchObject({
    code: 1,
    stderr: expect.stringMatching('INVALID_URL'),
  });
});

it('logs each attempt with -v, without a password', async () => {
  const site = await serve({ '/': ({ n }) => (n === 1 ? { status: 500 } : 'done') });
  const { stderr } = await antcrawl(['fetch', site.url.replace('//', '//me:secret@'), '-v', '--retry-delay', 0]).exit;
  expect(stderr).toMatch(/^GET .*500.*attempt 2.*200/s);
  expect(stderr).not.toContain('secret');
});

it("uses the environment's proxy, unless told to use none", async () => {
  const [site, proxy] = [await serve({ '/': 'done' }), await httpProxy()];
  for (const flags of [[], ['--proxy', 'none']])
    await antcrawl(['fetch', site.url, ...flags], { env: { HTTP_PROXY: proxy.url } }).exit;
  expect([site.hits.length, proxy.asked.length]).toEqual([2, 1]);
});

it('ends quietly when its reader leaves', async () => {
  const site = await serve({ '/': 'a'.repeat(4 << 20) });
  const child = antcrawl(['fetch', site.url]);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await child.exit).toMatchObject({ code: 0, stderr: '' });
});
