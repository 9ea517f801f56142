import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { start } from '../support/cli.ts';

it('types route names and records', async () => {
  const tsc = resolve(import.meta.dirname, '../../node_modules/typescript/bin/tsc');
  const { code, stdout } = await start(process.execPath, [tsc, '-p', resolve(import.meta.dirname, 'types')]).exit;
  expect({ code, stdout }).toEqual({ code: 0, stdout: '' });
});
