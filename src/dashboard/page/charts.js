import { byId, element, fill, formatCount } from './elements.js';
import uPlot from './uplot.js';

const LEAST_SPAN_MS = 30_000;
const FONT = '11px system-ui, sans-serif';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const clock = (atMs) => new Date(atMs).toLocaleTimeString('en-GB');
/** Read at each drawing, so that the charts follow a change between light and dark. */
const colour =
  (name, alpha = '') =>
  () =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + alpha;

/** Draws a chart in the element `id`, and returns a function that gives it its points and its present value. */
export function createChart(id, unit) {
  const box = byId(id);
  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  const axis = { font: FONT, stroke: colour('muted'), ticks: { show: false } };
  let present = 0;

  function showReading({ cursor: { idx }, data: [times, values] }) {
    const isPointedAt = Number.isInteger(idx) && idx < times.length;
    const value = element('b', {}, formatCount(isPointedAt ? values[idx] : present));
    fill(`${id}-reading`, value, ` ${unit}${isPointedAt ? ` at ${clock(times[idx])}` : ''}`);
  }

  const options = {
    ...size(),
    ms: 1,
    padding: [8, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { range: (_, first, last) => [first, Math.max(last, first + LEAST_SPAN_MS)] },
      y: { range: (_, _least, most) => [0, Math.max(1, 1.1 * most)] },
    },
    axes: [
      { ...axis, size: 28, space: 90, grid: { show: false }, values: (_, ticks) => ticks.map(clock) },
      {
        ...axis,
        size: 48,
        grid: { stroke: colour('line'), width: 1 },
        values: (_, ticks) => ticks.map(compact.format),
      },
    ],
    series: [{}, { stroke: colour(id), fill: colour(id, '22'), width: 2, points: { show: false } }],
    hooks: { setCursor: [showReading] },
  };
  const chart = new uPlot(options, [[], []], box);
  new ResizeObserver(() => chart.setSize(size())).observe(box);
  return (times, values, now) => {
    present = now;
    chart.setData([times, values]);
    showReading(chart);
  };
}
