import { PlaywrightCrawler } from '@crawlee/playwright';
import { launchOptions } from '../harness/browser.mjs';
import { run, SAME_ORIGIN } from './crawlee.mjs';

await run(
  PlaywrightCrawler,
  async ({ page, request, enqueueLinks }) => {
    await page.waitForSelector('h1', { state: 'attached' });
    await enqueueLinks(SAME_ORIGIN);
    return { url: request.loadedUrl, title: await page.title() };
  },
  {
    // Tabs cost more than connections, so its own scaling chooses how many, from a running start.
    minConcurrency: 8,
    launchContext: { launchOptions: launchOptions() },
    browserPoolOptions: { useFingerprints: false, retireBrowserAfterPageCount: Number.MAX_SAFE_INTEGER },
  },
);
