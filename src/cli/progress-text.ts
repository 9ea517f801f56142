import { formatCount, formatDuration } from '../report/figures.ts';
import type { Status } from '../report/status.ts';
import { bottleneckText } from '../report/words.ts';

function holdText({ bottleneck, workers, active }: Status, brief: boolean): string {
  if (bottleneck) return bottleneckText(bottleneck, brief);
  const busy = workers.filter(({ running }) => running > 0);
  const isLeftToOthers = active > 0 && busy.length > 0 && busy.every(({ pid }) => pid !== process.pid);
  return isLeftToOthers ? 'waiting for other workers' : '';
}

/** The progress line, in the fullest form that has at most `width` characters. What holds the crawl back goes last. */
export function progressText(status: Status, elapsedMs: number, width = Number.POSITIVE_INFINITY): string {
  const { done, queued, active, failed, records, rate, workers } = status;
  const doneText = `${formatCount(done)} done`;
  const counts = [doneText, `${formatCount(queued + active)} to do`, failed > 0 && `${formatCount(failed)} failed`];
  const speed = `${formatCount(rate)}/s`;
  const extras = [
    records !== done && `${formatCount(records)} records`,
    workers.length > 1 && `${workers.length} workers`,
  ];
  const form = (parts: (string | false)[], brief: boolean): string =>
    [parts.filter(Boolean).join(', '), holdText(status, brief)].filter(Boolean).join(' | ');
  const forms = [
    `${formatDuration(elapsedMs)}: ${form([...counts, ...extras, speed], false)}`,
    form([...counts, speed], false),
    form([...counts, speed], true),
  ];
  return forms.find(({ length }) => length <= width) ?? form([doneText, speed], true);
}
