/** Sums of what a training measures as it goes. They never start again, so each reader keeps a mark of its own. */
export type Totals = Record<string, { sum: number; count: number }>;

export class Readings {
  totals: Totals = {};

  note(name: string, value: number): void {
    const total = (this.totals[name] ??= { sum: 0, count: 0 });
    total.sum += value;
    total.count++;
  }

  /** The mean of each reading that was noted since `mark`, which is then brought up to now. */
  meansSince(mark: Totals): Record<string, number> {
    const means: Record<string, number> = {};
    for (const [name, { sum, count }] of Object.entries(this.totals)) {
      const before = mark[name] ?? { sum: 0, count: 0 };
      if (count > before.count) means[name] = (sum - before.sum) / (count - before.count);
      mark[name] = { sum, count };
    }
    return means;
  }
}
