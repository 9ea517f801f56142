// Serves more loopback addresses than one process has file descriptors for. Each child process runs this file too.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { range } from '../harness/checks.mjs';
import { numberIn, page } from '../sites/html.mjs';
import { loopbackAddress, serveSite } from './generated.mjs';

const HOSTS_A_PROCESS = 10_000;

/** Each host has a page with no links at `/N`, for any N, which is its id. */
export async function serveManyHosts({ defer }, hosts) {
  const children = range(Math.ceil(hosts / HOSTS_A_PROCESS)).map((index) => {
    const first = index * HOSTS_A_PROCESS;
    const child = fork(import.meta.filename, [first, Math.min(HOSTS_A_PROCESS, hosts - first)]);
    defer(() => child.kill());
    return child;
  });
  const replies = async () => (await Promise.all(children.map(nextMessage))).flat();
  return {
    urls: await replies(),
    async takeHits() {
      for (const child of children) child.send('hits');
      return new Map(await replies());
    },
  };
}

function nextMessage(child) {
  return Promise.race([
    once(child, 'message').then(([message]) => message),
    once(child, 'exit').then(() => Promise.reject(new Error(`A server ended. Is ulimit -Hn over ${HOSTS_A_PROCESS}?`))),
  ]);
}

if (process.argv[1] === import.meta.filename) {
  const [first, hosts] = process.argv.slice(2).map(Number);
  const site = (path) => {
    const id = numberIn(path);
    return id === undefined ? undefined : { id, body: page(id) };
  };
  const addresses = range(hosts).map((index) => loopbackAddress(first + index));
  const server = await serveSite({ defer: (stop) => process.on('disconnect', stop) }, site, addresses);
  process.on('message', () => process.send([...server.takeHits()]));
  process.send(server.urls);
}
