// Builds dist/: declarations by tsc, and the code as a few bundles, since Node takes long to load many small modules.
// Each `import()` in the source begins a bundle of its own, so a feature is still loaded only when it is used.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { buildSync } from 'esbuild';

process.chdir(`${import.meta.dirname}/..`);
rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] });
if (status !== 0) process.exit(1);
buildSync({
  entryPoints: { index: 'src/index.ts', cli: 'src/cli/main.ts', thread: 'src/run/thread-main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  sourcemap: true,
  sourcesContent: false,
});
