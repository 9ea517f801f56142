import type { PageInit } from './response.ts';

/** The response to a request, after redirects and decompression. */
export class Page {
  readonly url: string;

  constructor(init: PageInit) {
    this.url = init.url;
  }
}
