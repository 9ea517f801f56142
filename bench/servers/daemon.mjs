import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { start, until } from '../harness/command.mjs';

export const LOOPBACK = '127.0.0.1';

export async function freePort() {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts a server program and waits until it listens. Gives the function that ends it. */
export async function startDaemon(command, port, cwd) {
  const { child, exit, isRunning } = start({ command, endings: ['SIGKILL'] }, cwd);
  await until(`${command[0]} to listen`, async () => {
    if (!isRunning()) return true;
    const socket = connect(port, LOOPBACK);
    await once(socket, 'connect');
    return socket.destroy();
  });
  if (!isRunning()) await exit;
  return async () => {
    child.kill('SIGKILL');
    await exit;
  };
}
