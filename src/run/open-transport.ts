import { Client } from '../fetch/client.ts';
import type { Transport } from '../fetch/hop.ts';

export interface OpenTransport {
  send: Transport;
  close(): Promise<void>;
}

/** The way to the sites for one worker, with the features that wrap it. */
export async function openTransport(): Promise<OpenTransport> {
  return new Client();
}
