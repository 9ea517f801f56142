import { createChart } from './charts.js';
import { byId, element, fill, formatCount, linked, span, table } from './elements.js';

const POLL_MS = 1000;
const PATIENCE_MS = 5000;
const MOST_COLUMNS = 8;
const GONE = 'The crawl or its dashboard has ended. These are the last numbers; antcrawl status has the rest.';

const drawRate = createChart('rate', 'pages/s');
const drawQueue = createChart('queued', 'to do');

const percent = new Intl.NumberFormat('en', { style: 'percent', maximumSignificantDigits: 2 });
const numbers = (...headings) => headings.map((heading) => [heading, 'number']);
const breakdown = (counts) => Object.entries(counts).map(([name, count]) => `${formatCount(count)} ${name}`);

function showHeadline(mood, phase, advice) {
  document.body.dataset.mood = mood;
  fill('phase', phase);
  // A line must not break inside a flag.
  fill('advice', ...advice.split(/(--[a-z-]+)/).map((part, index) => (index % 2 ? element('code', {}, part) : part)));
}

function showTotals(data) {
  const { done, failed, size } = data;
  const counts = [
    ['done', 'Done', size],
    ['active', 'Active', 'with workers'],
    ['queued', 'Queued', 'waiting'],
    ['failed', 'Failed', `${percent.format(failed / Math.max(1, done + failed))} of tried`],
    ['skipped', 'Skipped', breakdown(data.skipsByReason).join(', ') || 'none'],
    ['records', 'Records', 'in the state'],
  ];
  const tile = ([name, label, detail]) =>
    element(
      'div',
      { className: name },
      element('dt', {}, label),
      element('dd', { className: 'count' }, formatCount(data[name])),
      element('dd', { title: detail }, detail),
    );
  fill('counts', ...counts.map(tile));
  for (const share of byId('shares').children) {
    share.hidden = data[share.className] === 0;
    share.style.flexGrow = data[share.className];
  }
}

function showWork({ hosts, moreHosts, workers, routes }) {
  const hostRows = hosts.map(({ host, queued, slots, reason, note }) => [
    linked(host),
    queued,
    slots,
    span(`reason ${reason}`, note),
  ]);
  const hostColumns = [['Host', 'wide'], ...numbers('Queued', 'Slots'), ['Held back by', 'note']];
  fill('hosts', table(hostColumns, hostRows, 'No host has a request that is due.'));
  fill('hosts-note', moreHosts ? 'longest waits and queues' : '');

  const workerRows = workers.map(({ id, note, rate, running, concurrency }) => [
    element('span', { title: id }, id, note && span('warning', note)),
    rate,
    `${running} of ${concurrency}`,
  ]);
  const workerColumns = [['Worker', 'wide'], ...numbers('Pages/s', 'In flight')];
  fill('workers', table(workerColumns, workerRows, 'No worker is on the crawl.'));

  const routeRows = Object.entries(routes).map(([name, it]) => [name, it.done, it.pending, it.failed, it.records]);
  const routeColumns = [['Route', 'wide'], ...numbers('Done', 'Pending', 'Failed', 'Records')];
  fill('routes', table(routeColumns, routeRows, 'There are no requests yet.'));
}

function showFailures({ latestFailures, failuresByCode }) {
  fill('codes', ...breakdown(failuresByCode).map((text) => span('code', text)));
  const rows = latestFailures.map(({ url, error, status, message, attempts, referrer }) => [
    span('code', error === 'HTTP_STATUS' ? `HTTP ${status}` : error),
    element('div', {}, linked(url), element('small', { title: message }, message)),
    referrer ? linked(referrer) : span('empty', 'start URL'),
    attempts,
  ]);
  const columns = [['Error', 'note'], ['Request', 'wide'], ['Linked from', 'medium'], ...numbers('Attempts')];
  fill('failures', table(columns, rows, 'No request has failed.'));
}

function showRecords({ latestRecords }) {
  const names = [...new Set(latestRecords.flat().map(([name]) => name))].slice(0, MOST_COLUMNS);
  const rows = latestRecords.map((fields) => names.map((name) => linked(new Map(fields).get(name) ?? '')));
  const columns = names.map((name) => [name, 'field']);
  fill('records', table(columns, rows, 'There are no records yet.'));
}

function show(data) {
  const { problem, phase, advice, finished, unattended, history } = data;
  if (problem) showHeadline('away', 'State away', `${problem} These are the last numbers.`);
  else showHeadline(finished ? 'finished' : unattended ? 'unattended' : 'running', phase, advice);
  document.title = `${formatCount(data.done)} done · antcrawl`;
  fill('state', data.state);
  showTotals(data);
  drawRate(history.atMs, history.rate, data.rate);
  drawQueue(history.atMs, history.queued, data.queued + data.active);
  showWork(data);
  showFailures(data);
  showRecords(data);
}

async function poll() {
  const data = await fetch('data.json', { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .catch(() => undefined);
  setTimeout(poll, POLL_MS);
  if (data) show(data);
  else showHeadline('away', 'Disconnected', GONE);
}

poll();
