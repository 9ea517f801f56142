import { fileURLToPath } from 'node:url';

// This file lies directly in src/, and is built into a file that lies directly in dist/.

/** The folder of the code that is running, as it stands in a stack trace. */
export const CODE_FOLDER: string = new URL('.', import.meta.url).pathname;

/** A file of this package, by its path from the package's root. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}
