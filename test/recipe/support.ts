import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { Page } from '../../src/page/page.ts';
import { invokeRoute } from '../../src/recipe/invoke.ts';
import { makePlan } from '../../src/recipe/make-plan.ts';
import { scratch } from '../support/cli.ts';

export const SHOP = 'https://shop.example/';

export function write(name: string, content: string | Uint8Array, folder = scratch()) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export const fromFlags = (targets, values = {}) => makePlan(targets, { values, source: 'flag' });
export const fromCode = (recipe, values = {}) => makePlan([{ start: SHOP, ...recipe }], { values, source: 'code' });
export const fromYaml = (text: string, values = {}) =>
  fromFlags([write('shop.yaml', `start: ${SHOP}\n${text}`)], values);

/** Runs a route of `plan` on a page of HTML, or on one of JSON if `content` is no string. */
export function invoke(plan, content, { route = Object.keys(plan.routes)[0], data = {}, contentType = '' } = {}) {
  const isText = typeof content === 'string';
  const body = Buffer.from(isText ? content : JSON.stringify(content));
  const page = new Page({
    url: SHOP,
    status: 200,
    headers: {},
    httpVersion: '1.1',
    contentType: contentType || (isText ? 'text/html' : 'application/json'),
    body,
    bytes: body.length,
    redirects: [],
    attempts: 1,
    timings: { dnsMs: 0, connectMs: 0, firstByteMs: 0, totalMs: 0 },
  });
  return invokeRoute(plan, page, { url: SHOP, method: 'GET', route, data, depth: 0, referrer: null });
}

export const recordsOf = (result) => result.records.map((line) => JSON.parse(line));

/** The message of the `INVALID_OPTIONS` with which `promise` must reject. */
export async function refusal(promise: Promise<unknown>) {
  const error = await promise.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ code: 'INVALID_OPTIONS' });
  return error.message as string;
}
