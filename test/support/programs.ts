import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** For `describe.skipIf`: whether a program is missing. In CI nothing counts as missing, so its tests fail instead. */
export function lacks(...programs: string[]) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return !process.env.CI && !programs.every((name) => folders.some((folder) => existsSync(join(folder, name))));
}
