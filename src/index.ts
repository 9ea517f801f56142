export type { Attempt, Failure, Skip, SkipReason } from './engine/reports.ts';
export { CrawlError, type ErrorCode } from './errors.ts';
export type { FetchHooks, FetchStatus, StatusDetails } from './fetch/fetch-loop.ts';
export { type FetchOptions, fetchPage } from './fetch/fetch-page.ts';
export { createFetcher, type Fetcher, type FetcherOptions } from './fetch/fetcher.ts';
export type { CrawlOptions } from './options/crawl-options.ts';
export type { Duration, Size } from './options/kinds.ts';
export type { RequestOptions } from './options/request-options.ts';
export type { Page } from './page/page.ts';
export type { ResponseHeaders, Timings } from './page/response.ts';
export { defineRecipe } from './recipe/define-recipe.ts';
export type {
  FieldRule,
  FollowOptions,
  LinkRule,
  Recipe,
  RecordOf,
  Request,
  RequestData,
  RequestOverrides,
  Route,
  RouteContext,
  RouteRequest,
  RouteRules,
  Selector,
  SelectRule,
} from './recipe/recipe.ts';
export { type RouteRun, runRoute, type SamplePage } from './recipe/run-route.ts';
export type { Bottleneck } from './report/bottleneck.ts';
export type { HostStatus, WaitReason } from './report/hosts.ts';
export { type CrawlState, openState, type StateOptions } from './report/state.ts';
export type { RouteStatus, Status } from './report/status.ts';
export type { RecordsOptions } from './report/stored-records.ts';
export type { Totals } from './report/totals.ts';
export type { WorkerStatus } from './report/workers.ts';
export { type CrawlRun, crawl } from './run/crawl.ts';
export type { CrawlEvents } from './run/run.ts';
export type { Ending, Summary } from './run/summary.ts';
