import { Counter, Gauge, Registry } from 'prom-client';
import type { Status } from '../report/status.ts';

/** One value, or one for each value of a label. */
type Values = number | [label: string, values: Record<string, number>];

/** Failures and what is pending are gauges, because `retry` takes failures back. No label holds a host or a URL. */
function metricsOf(status: Status): [name: string, help: string, values: Values][] {
  const { queued, active, done, failed, skipped, bottleneck } = status;
  const byRoute = (key: 'done' | 'records' | 'pending' | 'failed'): Values => [
    'route',
    Object.fromEntries(Object.entries(status.routes).map(([route, counts]) => [route, counts[key]])),
  ];
  return [
    ['finished', 'Whether the crawl is finished.', Number(status.finished)],
    ['workers', 'Live workers.', status.workers.length],
    ['requests', 'Requests by where they stand.', ['state', { queued, active, done, failed, skipped }]],
    ['pages_total', 'Requests that are done.', done],
    ['records_total', 'Records.', status.records],
    ['bytes_total', 'Decompressed bytes of the pages that are done.', status.bytes],
    ['failures', 'Failed requests by code.', ['code', status.failuresByCode]],
    ['skips_total', 'Skipped requests by reason.', ['reason', status.skipsByReason]],
    ['route_pages_total', 'Requests that are done, by route.', byRoute('done')],
    ['route_records_total', 'Records by route.', byRoute('records')],
    ['route_pending', 'Queued and active requests by route.', byRoute('pending')],
    ['route_failures', 'Failed requests by route.', byRoute('failed')],
    ['bottleneck', 'What holds the crawl back.', ['cause', bottleneck ? { [bottleneck.cause]: 1 } : {}]],
  ];
}

/** A crawl's status in Prometheus's text format. With none, the state is away, and old numbers would mislead. */
export function metricsText(status: Status | undefined): Promise<string> {
  const registry = new Registry();
  const registers = [registry];
  new Gauge({ name: 'antcrawl_up', help: 'Whether the state answers.', registers }).set(status ? 1 : 0);
  for (const [name, help, values] of status ? metricsOf(status) : []) {
    const settings = {
      name: `antcrawl_${name}`,
      help,
      registers,
      labelNames: typeof values === 'number' ? [] : [values[0]],
    };
    const metric = name.endsWith('_total') ? new Counter(settings) : new Gauge(settings);
    if (typeof values === 'number') metric.inc(values);
    else for (const [label, value] of Object.entries(values[1])) metric.labels(label).inc(value);
  }
  return registry.metrics();
}
