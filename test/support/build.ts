import { execFileSync } from 'node:child_process';

/** Tests of the CLI run the built package, so it is built first. */
export function setup() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
