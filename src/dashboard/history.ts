/** The charts' points, as columns. */
export interface Series {
  atMs: number[];
  rate: number[];
  queued: number[];
}

const MOST_POINTS = 300;

/** The rate and the queue since the dashboard began. Neighbouring points are merged whenever there are too many. */
export class History {
  #series: Series = { atMs: [], rate: [], queued: [] };
  #samplesAPoint = 1;
  #samplesInLast = 0;

  get series(): Series {
    return this.#series;
  }

  add(sample: Record<keyof Series, number>): void {
    if (this.#samplesInLast === this.#samplesAPoint) {
      this.#samplesInLast = 0;
      if (this.#series.atMs.length === MOST_POINTS) this.#halve();
    }
    const samples = ++this.#samplesInLast;
    for (const name of ['atMs', 'rate', 'queued'] as const) {
      const column = this.#series[name];
      const mean = samples === 1 ? 0 : (column.pop() ?? 0);
      column.push(mean + (sample[name] - mean) / samples);
    }
  }

  #halve(): void {
    const halved = (column: number[]): number[] =>
      column.flatMap((value, index) => (index % 2 === 0 ? [] : (value + (column[index - 1] ?? value)) / 2));
    const { atMs, rate, queued } = this.#series;
    this.#series = { atMs: halved(atMs), rate: halved(rate), queued: halved(queued) };
    this.#samplesAPoint *= 2;
  }
}
