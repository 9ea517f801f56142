import type { Browser } from 'playwright-core';
import { CrawlError, messageOf } from '../errors.ts';
import { findInstallation } from './installation.ts';

/** Chromium takes only the last such list, so this one also has those of Playwright's that bear on a crawl. */
const DISABLED_FEATURES = [
  'HttpsUpgrades',
  'HttpsFirstBalancedModeAutoEnable',
  'AvoidCorsURLLoaderRestartOnRedirect',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'PaintHolding',
  'MediaRouter',
  'OptimizationHints',
  // These cost CPU for every page: a window's own interface has renderers, and a new frame is built for each document.
  'InitialWebUI',
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'AimEnabled',
  'LensOverlay',
  'RenderDocument',
];

const ARGS = [
  // The browser has no network: what interception does not answer fails, since no host resolves, not even an address.
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--disable-quic',
  // WebRTC's UDP is the one thing that does not ask the resolver. Chrome and its headless shell name this differently.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  // A frame in a process of its own would be out of the sight of its tab's interception.
  '--disable-site-isolation-trials',
  // Unlike a refused image, one that is never asked for does not set off the handler that swaps in a placeholder.
  '--blink-settings=imagesEnabled=false',
  '--disable-remote-fonts',
  '--disable-gpu',
  `--disable-features=${DISABLED_FEATURES}`,
];

/** Starts the browser. It is driven through a pipe, and exits when that closes, so it cannot outlive this process. */
export async function launch(browser: string | undefined): Promise<Browser> {
  const { driver, executablePath } = findInstallation(browser);
  try {
    return await driver().launch({
      executablePath,
      args: ARGS,
      ignoreDefaultArgs: ['--disable-popup-blocking', '--disable-ipc-flooding-protection'],
      // Chromium refuses to start as root with its sandbox.
      chromiumSandbox: process.getuid?.() !== 0,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      timeout: 60_000,
    });
  } catch (cause) {
    const log = messageOf(cause);
    const why = /sandboxing failed|No usable sandbox/i.test(log)
      ? 'its sandbox does not work here. Allow unprivileged user namespaces, or install chromium-sandbox'
      : `${(/\[err\] (.+)/.exec(log)?.[1] ?? log.split('\n', 1)[0])?.slice(0, 300)}. Name a Chromium or Chrome that runs with --browser`;
    throw new CrawlError('INVALID_OPTIONS', `The browser ${executablePath} did not start: ${why}.`, { cause });
  }
}
