import { randomBytes } from 'node:crypto';

export function newCrawlId(): string {
  return randomBytes(6).toString('hex');
}
