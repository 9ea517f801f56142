import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { front } from './front.ts';
import { members } from './members.ts';
import { people } from './people.ts';
import { type Answer, html, type Section } from './section.ts';
import { shop } from './shop.ts';

const HOST = '127.0.0.1';

/** The port that the recipes in examples/ and the docs expect. */
export const EXAMPLES_PORT = 8321;

export interface DemoSite {
  /** Of the home page. */
  url: string;
  close(): Promise<void>;
}

async function answer(request: IncomingMessage, sections: Section[]): Promise<Answer> {
  const { method = 'GET', headers } = request;
  const url = new URL(request.url ?? '/', `http://${HOST}`);
  const visit = { url, method, headers, form: new URLSearchParams(await text(request)) };
  for (const section of sections) {
    const given = section(visit);
    if (given) return given;
  }
  return html('Not found', '', 404);
}

/** Serves the demo site on loopback, by default on any free port. */
export async function startDemoSite(port = 0): Promise<DemoSite> {
  const sections = [front(), shop, people, members()];
  const server = createServer(async (request, response) => {
    const { status = 200, headers, body } = await answer(request, sections).catch(() => html('Bad request', '', 400));
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(port, HOST), 'listening');
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
