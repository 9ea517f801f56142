import { readFileSync } from 'node:fs';
import type { Browser, BrowserContext, CDPSession } from 'playwright-core';
import type { ResponseHeaders } from '../page/response.ts';
import { packageFile } from '../paths.ts';
import { until } from './until.ts';

const ALIVE_LIMIT_MS = 3000;
const PROBE = readFileSync(packageFile('src/render/probe.js'), 'utf8');

/** They describe the bytes on the wire, or would make a download of the page. */
const UNFIT_HEADERS = /^(?:content-(?:encoding|length|disposition)|transfer-encoding|alt-svc)$/;

/** A request that the browser has made, and waits for. */
export interface TabRequest {
  /** As in `onAnnounced` and `onEnded`. */
  id: string | undefined;
  url: string;
  method: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  body: Buffer | undefined;
  /** As the DevTools protocol names it: `Script`, `XHR`, `Image` and so on. */
  type: string;
  /** It would replace the tab's document. */
  isNavigation: boolean;
}

export interface Answer {
  status: number;
  headers: ResponseHeaders;
  body: Buffer;
}

/** What a tab is being used for. */
export interface Tenant {
  /** With no answer, the request fails as if the network had. It never rejects. */
  answer(request: TabRequest): Promise<Answer | undefined>;
  /** The page has begun a request. Unlike `answer`, this is heard before anything that the page says later. */
  onAnnounced(id: string): void;
  /** The page has taken in the whole answer. */
  onEnded(id: string): void;
}

/** The browser or the tab has crashed, or was closed. */
export class TabLost extends Error {}

function packHeaders(headers: ResponseHeaders): string {
  const lines = Object.entries(headers).flatMap(([name, values = '']) =>
    UNFIT_HEADERS.test(name) ? [] : values.split('\n').map((value) => `${name}: ${value.replace(/[\0\r]/g, ' ')}`),
  );
  return Buffer.from(lines.join('\0'), 'latin1').toString('base64');
}

/**
 * A page in a browser context of its own, all of whose requests go to its tenant. It uses the DevTools protocol, since
 * Playwright's routes do not see where a redirect leads, and answer CORS preflights without asking the site.
 */
export class Tab {
  tenant: Tenant | undefined;
  readonly session: CDPSession;
  readonly #context: BrowserContext;
  readonly #loss = new AbortController();

  static async open(browser: Browser, userAgent: string): Promise<Tab> {
    const context = await browser.newContext({ userAgent, serviceWorkers: 'block', acceptDownloads: false });
    const page = await context.newPage();
    const tab = new Tab(context, await context.newCDPSession(page));
    const lose = (): void => tab.#loss.abort(new TabLost());
    page.on('crash', lose).on('close', lose);
    context.on('page', (popup) => popup.close().catch(() => {}));
    context.on('dialog', (dialog) => dialog.accept().catch(() => {}));
    await tab.#intercept();
    return tab;
  }

  private constructor(context: BrowserContext, session: CDPSession) {
    this.#context = context;
    this.session = session;
  }

  /** Aborts with a `TabLost`. */
  get lost(): AbortSignal {
    return this.#loss.signal;
  }

  /** Throws a `TabLost` if that is why a command has failed. The command can hear of it before `lost` does. */
  async checkAlive(): Promise<void> {
    await until(AbortSignal.timeout(ALIVE_LIMIT_MS), this.session.send('Page.getFrameTree')).catch((cause) => {
      throw new TabLost('', { cause });
    });
  }

  /** Later commands go to the new document. */
  async navigate(url: string, referrer?: string): Promise<void> {
    const { errorText } = await this.session.send('Page.navigate', { url, referrer });
    if (errorText) throw new Error(errorText);
  }

  /** Calls a method of probe.js. */
  async ask<Result>(method: 'look' | 'read', ...values: unknown[]): Promise<Result> {
    const { result, exceptionDetails } = await this.session.send('Runtime.evaluate', {
      expression: `__antcrawl.${method}(...${JSON.stringify(values)})`,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(result.description?.split('\n', 1)[0]?.slice(0, 200));
    return result.value;
  }

  /** Ends the page, and forgets what it has stored. */
  async clear(origin: string): Promise<void> {
    await this.navigate('about:blank');
    // This is answered only once the old page has run its last handler, which may store something.
    await this.session.send('Runtime.evaluate', { expression: '0' });
    await Promise.all([
      this.session.send('Network.clearBrowserCookies'),
      this.session.send('Storage.clearDataForOrigin', {
        origin,
        storageTypes: 'local_storage,indexeddb,cache_storage',
      }),
    ]);
  }

  close(): Promise<void> {
    return this.#context.close();
  }

  async #intercept(): Promise<void> {
    const { session } = this;
    const { frameTree } = await session.send('Page.getFrameTree');
    session.on('Network.requestWillBeSent', ({ requestId, request }) => {
      if (request.url.startsWith('http')) this.tenant?.onAnnounced(requestId);
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.tenant?.onEnded(requestId));
    session.on('Network.loadingFailed', ({ requestId }) => this.tenant?.onEnded(requestId));
    session.on('Fetch.requestPaused', async ({ requestId, networkId, request, resourceType, frameId }) => {
      const parts = request.postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'));
      const answer = await this.tenant?.answer({
        id: networkId,
        url: request.url,
        method: request.method,
        headers: Object.fromEntries(
          Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]),
        ),
        body: parts && Buffer.concat(parts),
        type: resourceType,
        isNavigation: resourceType === 'Document' && frameId === frameTree.frame.id,
      });
      // The page may have cancelled the request, or be gone.
      await this.#reply(requestId, answer).catch(() => {});
    });
    await Promise.all([
      session.send('Page.enable'),
      session.send('Page.addScriptToEvaluateOnNewDocument', { source: PROBE }),
      session.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 }),
      session.send('Fetch.enable'),
    ]);
  }

  #reply(requestId: string, answer: Answer | undefined): Promise<unknown> {
    // Unlike any other reason, this one shows no error page in place of the document.
    const refuse = () => this.session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    if (!answer) return refuse();
    const fulfilling = this.session.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: answer.status,
      // Without one, the browser refuses a status that it does not know.
      responsePhrase: 'OK',
      binaryResponseHeaders: packHeaders(answer.headers),
      body: answer.body.toString('base64'),
    });
    return fulfilling.catch(refuse);
  }
}
