import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { antcrawl, BIN, parseLines, scratch, start } from './support/cli.ts';
import { lacks } from './support/programs.ts';
import { DURABLE, startCluster, startLine, startRedis, until } from './support/redis.ts';
import { numbered, serve, upTo } from './support/site.ts';

const SIZE = 400;

type Worker = ReturnType<typeof antcrawl>;
type Site = Awaited<ReturnType<typeof serve>>;

/** A site that answers its first hundred requests, and the rest once it is opened. */
async function gatedSite() {
  const pages = numbered(SIZE, 5);
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  let served = 0;
  const site = await serve({
    '*': async (hit) => (++served > 100 ? opened.then(() => pages['*'](hit)) : pages['*'](hit)),
  });
  const asked = (agent: string) =>
    until(() => site.hits.slice(100).some(({ headers }) => headers['user-agent'] === agent));
  return { ...site, open, asked };
}

const argsOf = (site: Site, state: string, ...flags: string[]) => [
  ...['crawl', site.url, '--state', state, '--name', 'site', '--concurrency', '4', '--host-concurrency', '16'],
  ...flags,
];
const worker = (...args: Parameters<typeof argsOf>) => antcrawl(argsOf(...args));

/** A worker whose machine seems different to it. */
function withPreload(source: string, args: string[]) {
  const file = join(scratch(), 'preload.cjs');
  writeFileSync(file, source);
  return start(process.execPath, ['--require', file, BIN, ...args]);
}

async function expectWhole(...workers: Worker[]) {
  for (const { code, stdout, stderr } of await Promise.all(workers.map(({ exit }) => exit))) {
    expect(code, stderr).toBe(0);
    const titles = parseLines(stdout).map(({ title }) => Number(title));
    expect(titles.sort((a, b) => a - b)).toEqual(upTo(SIZE));
  }
}

describe.skipIf(lacks('redis-server'))('a fleet gives every record once', () => {
  test('when a worker on another machine is killed', async () => {
    const [site, redis] = [await gatedSite(), await startRedis()];
    const elsewhere = "require('os').hostname = () => 'elsewhere'; require('module').syncBuiltinESMExports();";
    const victim = withPreload(elsewhere, argsOf(site, redis.url, '--lease', '1s', '-A', 'victim'));
    await site.asked('victim');
    const heir = worker(site, redis.url);
    victim.kill('SIGKILL');
    site.open();
    await expectWhole(heir);
  });

  test('when a frozen worker wakes up in the middle of the crawl', async () => {
    const [site, redis] = [await gatedSite(), await startRedis()];
    const frozen = worker(site, redis.url, '--lease', '500ms', '-A', 'frozen');
    await site.asked('frozen');
    frozen.kill('SIGSTOP');
    const heir = worker(site, redis.url, '-A', 'heir');
    await site.asked('heir');
    await until(
      async () => !(await redis.call('hvals', 'antcrawl:{crawl:site}:leases')).join().includes(`${frozen.pid}`),
    );
    frozen.kill('SIGCONT');
    site.open();
    await expectWhole(frozen, heir);
  });

  test('when a worker is cut off from Redis, and comes back after the end', async () => {
    const [site, redis] = [await gatedSite(), await startRedis()];
    const line = await startLine(redis.port);
    const cutOff = worker(site, line.url, '--lease', '1s', '-A', 'cut-off');
    await site.asked('cut-off');
    line.cut = true;
    line.silence();
    site.open();
    await expectWhole(worker(site, redis.url));
    line.cut = false;
    await expectWhole(cutOff);
  });

  test('and fetches no page twice when replies to commits are lost', async () => {
    const [site, redis] = [await serve(numbered(SIZE)), await startRedis()];
    const line = await startLine(redis.port);
    let commits = 0;
    line.losesReplyTo = (request) => request.includes('"chunks":[{') && ++commits % 2 === 1;
    await expectWhole(worker(site, line.url));
    expect([commits > 1, site.hits.length]).toEqual([true, SIZE]);
  });

  test('and fetches no page twice when Redis restarts, and then is full for a while', async () => {
    const [site, redis] = [await gatedSite(), await startRedis({ args: DURABLE })];
    const workers = upTo(2).map((index) => worker(site, redis.url, '-A', `worker-${index}`));
    const allSaid = (text: string) => until(() => workers.every(({ printed }) => printed.stderr.includes(text)));
    await site.reached(101);
    await until(async () => (await redis.call('hlen', 'antcrawl:{crawl:site}:leases')) === 2);
    await redis.kill();
    await allSaid('Waiting for Redis');
    await redis.start();
    await allSaid('Redis is back');
    await redis.call('config', 'set', 'maxmemory', 1);
    site.open();
    await allSaid('memory is full');
    await redis.call('config', 'set', 'maxmemory', 0);
    await expectWhole(...workers);
    expect(site.hits).toHaveLength(SIZE);
  });

  test('and fetches no page twice when clocks are days apart', async () => {
    const [site, redis] = [await serve(numbered(SIZE, 10)), await startRedis()];
    const workers = [-3, 3].map((days) =>
      withPreload(`const { now } = Date; Date.now = () => now() + ${days} * 864e5;`, argsOf(site, redis.url)),
    );
    await expectWhole(...workers);
    expect(site.hits).toHaveLength(SIZE);
  });

  test('on a Cluster that moves slots while a worker is killed', async () => {
    const [site, cluster] = [await gatedSite(), await startCluster()];
    const [victim, ...others] = cluster.nodes.map((node, index) => worker(site, node.url, '-A', `worker-${index}`));
    await site.reached(101);
    const keys = (await Promise.all(cluster.nodes.map((node) => node.call('keys', '*:seen')))).flat();
    site.open();
    victim.kill('SIGKILL');
    for (const key of ['antcrawl:{crawl:site}:meta', ...keys, 'antcrawl:{crawl:site}:meta'])
      await cluster.moveSlotOf(key);
    await expectWhole(...others);
  });
});

describe.skipIf(lacks('redis-server'))('a worker stops', () => {
  test('with STATE when a node of the Cluster comes back empty, and only --fresh goes on from there', async () => {
    const [site, cluster] = [await gatedSite(), await startCluster()];
    const running = worker(site, cluster.url);
    await site.reached(101);
    const core = await cluster.holderOf('antcrawl:{crawl:site}:meta');
    await cluster.nodes.find((node) => node !== core)?.restart();
    site.open();
    const lost = { code: 1, stderr: expect.stringMatching(/STATE.*lost/) };
    expect(await running.exit).toMatchObject(lost);
    expect(await worker(site, cluster.url).exit).toMatchObject(lost);
    await expectWhole(worker(site, cluster.url, '--fresh'));
  });

  test('waiting for Redis on an interrupt, and claims no success', async () => {
    const [site, redis] = [await gatedSite(), await startRedis()];
    const waiting = worker(site, redis.url);
    await site.reached(101);
    await redis.kill();
    await until(() => waiting.printed.stderr.includes('Waiting for Redis'));
    waiting.kill('SIGINT');
    expect((await waiting.exit).code).toBe(130);
  });
});

describe.skipIf(lacks('redis-server', 'openssl'))('an ACL user crawls over TLS', () => {
  test.each(['one Redis', 'a Cluster'])('on %s, if its certificate is trusted', async (kind) => {
    const folder = scratch();
    const tls = { cert: join(folder, 'cert.pem'), key: join(folder, 'key.pem') };
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=redis -addext';
    const files = ['-out', tls.cert, '-keyout', tls.key];
    execFileSync('openssl', [...request.split(' '), 'subjectAltName=DNS:localhost', ...files], { stdio: 'ignore' });
    const nodes = kind === 'a Cluster' ? (await startCluster({ tls })).nodes : [await startRedis({ tls })];
    for (const node of nodes) {
      await node.call('acl', 'setuser', 'antcrawl', 'on', '>secret', '~antcrawl:*', '+@all', '-@dangerous', '+info');
      await node.call('acl', 'setuser', 'default', 'off');
    }
    const args = argsOf(await serve(numbered(SIZE)), `rediss://antcrawl:secret@localhost:${nodes[0].tlsPort}`);
    const [untrusting, trusting] = [antcrawl(args), antcrawl(args, { env: { NODE_EXTRA_CA_CERTS: tls.cert } })];
    await expectWhole(trusting);
    expect(await untrusting.exit).toMatchObject({ code: 1, stderr: expect.stringMatching(/STATE.*certificate/) });
    expect(trusting.printed.stderr + untrusting.printed.stderr).not.toContain('secret');
  });
});
