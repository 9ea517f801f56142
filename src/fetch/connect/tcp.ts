import { connect, type Socket } from 'node:net';
import { Fault, reasonOf } from '../fault.ts';

/** The head start that each address has over the next (RFC 8305). */
const STAGGER_MS = 250;
const MAX_ADDRESSES = 6;

let readBuffer: Buffer | undefined;

/**
 * Connects to whichever address answers first. Node's own race gives an address up when it tries the next, which fails
 * on slow links. With `lendsChunks`, all sockets read into one buffer, so a `data` listener must copy what it keeps.
 */
export function connectTcp(
  addresses: string[],
  port: number,
  lendsChunks: boolean,
  signal: AbortSignal,
): Promise<Socket> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const untried = addresses.slice(0, MAX_ADDRESSES);
    const racing = new Set<Socket>();
    let timer: NodeJS.Timeout | undefined;
    let cause: Error | undefined;
    const endRace = () => {
      clearTimeout(timer);
      for (const socket of racing) socket.destroy();
    };
    const tryNext = () => {
      clearTimeout(timer);
      const host = untried.shift();
      if (host === undefined) {
        const what = `could not connect to ${addresses[0]} port ${port} (${cause && reasonOf(cause)})`;
        if (racing.size === 0) reject(new Fault('CONNECTION', what, { cause }));
        return;
      }
      const socket = lendsChunks ? connectLending(host, port) : connect({ host, port, noDelay: true });
      racing.add(socket);
      socket.on('error', (error) => {
        cause ??= error;
        if (racing.delete(socket)) tryNext();
      });
      socket.once('connect', () => {
        racing.delete(socket);
        endRace();
        resolve(socket);
      });
      if (untried.length > 0) timer = setTimeout(tryNext, STAGGER_MS);
    };
    signal.addEventListener('abort', () => {
      endRace();
      reject(signal.reason);
    });
    tryNext();
  });
}

function connectLending(host: string, port: number): Socket {
  readBuffer ??= Buffer.allocUnsafeSlow(256 * 1024);
  const buffer = readBuffer;
  const callback = (length: number): boolean => {
    socket.emit('data', buffer.subarray(0, length));
    return true;
  };
  const socket = connect({ host, port, noDelay: true, onread: { buffer, callback } });
  return socket;
}
