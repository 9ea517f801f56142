import { locate } from './set-up.mjs';

/** Playwright's options for the machine's Chromium, which can then reach nothing but 127.0.0.1. */
export function launchOptions() {
  return {
    executablePath: locate('chromium'),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    // Given none, Crawlee sets a proxy of its own, which would carry Chromium's update checks to the internet.
    proxy: { server: 'http://nowhere.invalid', bypass: '127.0.0.1' },
  };
}
