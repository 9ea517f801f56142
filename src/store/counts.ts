/**
 * A crawl's counters by name; a missing one is 0. A store keeps these, and adds each `tally` to them:
 *
 * - `queued` (also while delayed), `held` (found, but not yet checked against the seen set) and `active`
 * - `added`, `done`, `failed`, `skipped` and `records`, each also for a route, as `done:ROUTE`
 * - `code:CODE` for failures, `reason:REASON` for skips, and `pages` for what counts towards `maxPages`
 */
export type Counts = Record<string, number>;
