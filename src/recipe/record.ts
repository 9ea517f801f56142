import type { ErrorCode } from '../errors.ts';
import type { RequestData } from './recipe.ts';

/** Keys of a plain record that only some records or some crawls have. */
export const OCCASIONAL_KEYS = ['error', 'markdown', 'file'];

/**
 * Adds a request's data to `record`. A name that the record has, or that is `reserved`, becomes `data.NAME`, so that
 * neither value is lost.
 */
export function withData(
  record: Record<string, unknown>,
  data: RequestData | undefined,
  reserved: readonly string[] = [],
): Record<string, unknown> {
  for (const given in data) {
    let key = given;
    while (Object.hasOwn(record, key) || reserved.includes(key) || key === '__proto__') key = `data.${key}`;
    record[key] = data[given];
  }
  return record;
}

interface FailedRequest {
  url: string;
  requestUrl: string;
  status?: number | null;
  depth: number;
  referrer?: string | null;
  error: ErrorCode;
  data?: RequestData;
}

/** The record of a plain crawl for a request that failed. */
export function failureRecord({ url, requestUrl, status, depth, referrer, error, data }: FailedRequest): object {
  const record = {
    url,
    requestUrl,
    status: status ?? null,
    contentType: null,
    title: null,
    bytes: null,
    depth,
    referrer: referrer ?? null,
    error,
  };
  return withData(record, data, OCCASIONAL_KEYS);
}
