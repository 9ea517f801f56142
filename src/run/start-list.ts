import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CrawlError, messageOf } from '../errors.ts';
import type { Plan, PlannedRequest } from '../recipe/plan.ts';

/** A start request, or a row of the URL list that cannot be one. */
export type Start = PlannedRequest & { invalid?: string };

/** A crawl's start requests: the recipe's, and then those of `--urls`. */
export interface StartList {
  /** Of the `--urls` file's content. */
  digest: string;
  /** From the beginning, at each call. */
  batches(): AsyncGenerator<Start[]>;
  close(): Promise<void>;
}

async function* batchesOf(plan: Plan, list?: { path: string; label: string }): AsyncGenerator<Start[]> {
  if (plan.start.length > 0) yield plan.start;
  if (!list) return;
  const { readUrlList } = await import('../recipe/url-list.ts');
  const [route = ''] = Object.keys(plan.routes);
  for await (const rows of readUrlList(list.path, list.label)) {
    yield rows.map(({ url, data, line }) => {
      try {
        return plan.startRequest(url, data);
      } catch (error) {
        if (!(error instanceof CrawlError)) throw error;
        const invalid = `${list.label}, line ${line}: ${error.message}`;
        return { ask: { url: error.url ?? url, method: 'GET' }, key: invalid, route, priority: 0, data, invalid };
      }
    });
  }
}

/** The list is read twice, for its digest and for its URLs, so a pipe is kept in a file. Throws `INVALID_OPTIONS`. */
export async function openStartList(plan: Plan): Promise<StartList> {
  const { urls } = plan.settings;
  if (urls === undefined) return { digest: '', batches: () => batchesOf(plan), close: async () => {} };
  let spool: string | undefined;
  const close = async (): Promise<void> => (spool ? rm(spool, { recursive: true, force: true }) : undefined);
  try {
    if (urls === '-' || !(await stat(urls)).isFile()) spool = await mkdtemp(join(tmpdir(), 'antcrawl-'));
    const path = spool ? join(spool, 'urls') : urls;
    if (spool) await pipeline(urls === '-' ? process.stdin : createReadStream(urls), createWriteStream(path));
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    const list = { path, label: urls === '-' ? 'stdin' : urls };
    return { digest: hash.digest('hex'), batches: () => batchesOf(plan, list), close };
  } catch (cause) {
    await close();
    throw new CrawlError('INVALID_OPTIONS', `--urls: cannot read ${urls}: ${messageOf(cause)}`, { cause });
  }
}
