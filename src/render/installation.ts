import { accessSync, constants, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join, resolve } from 'node:path';
import type { BrowserType } from 'playwright-core';
import { CrawlError } from '../errors.ts';

const require = createRequire(import.meta.url);

const NAMES = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome', 'chrome', 'microsoft-edge'];
const MAC_PLACES = ['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);
const WINDOWS_PLACES = ['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)'].flatMap((variable) => {
  const folder = process.env[variable];
  const files = ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'];
  return folder ? files.map((file) => join(folder, file)) : [];
});

/** What rendering needs from the machine. */
interface Installation {
  /** Loads playwright-core, which takes a while. */
  driver(): BrowserType;
  executablePath: string;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name));
}

function findDriver(): Installation['driver'] {
  try {
    const path = require.resolve('playwright-core', { paths: [import.meta.dirname, process.cwd()] });
    return () => (require(path) as typeof import('playwright-core')).chromium;
  } catch (cause) {
    const message = '--render needs the package playwright-core. Install it with: npm install playwright-core';
    throw new CrawlError('INVALID_OPTIONS', message, { cause });
  }
}

function findNamed(name: string, setting: string): string {
  const path = [resolve(name), ...onPath(name)].find(isProgram);
  if (path) return path;
  const message = `${setting} names '${name}', which is not a program. Give the path of Chromium or Chrome.`;
  throw new CrawlError('INVALID_OPTIONS', message);
}

function findAny(driver: Installation['driver']): string {
  const path = [...NAMES.flatMap(onPath), ...MAC_PLACES, ...WINDOWS_PLACES].find(isProgram);
  if (path) return path;
  const downloaded = driver().executablePath();
  if (isProgram(downloaded)) return downloaded;
  throw new CrawlError(
    'INVALID_OPTIONS',
    "--render needs Chromium or Chrome, and found neither. Install one, as with 'apt install chromium' or 'npx playwright-core install chromium', or give its path with --browser.",
  );
}

/** `browser` is the option. Throws `INVALID_OPTIONS`, with what to install. */
export function findInstallation(browser: string | undefined): Installation {
  const driver = findDriver();
  const name = browser ?? process.env.CHROME_PATH;
  return { driver, executablePath: name ? findNamed(name, browser ? '--browser' : 'CHROME_PATH') : findAny(driver) };
}
