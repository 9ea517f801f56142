/** What scope and trust go by: the host name without `www.`, and any port but the default. http and https are alike. */
export function siteOf(url: URL): string {
  const { host } = url;
  return host.startsWith('www.') ? host.slice(4) : host;
}

/** Whether secrets that were given for `from` may go to `to`: within one site, and never from https to http. */
export function sharesSecrets(from: URL, to: URL): boolean {
  return siteOf(from) === siteOf(to) && (from.protocol === 'http:' || to.protocol === 'https:');
}
