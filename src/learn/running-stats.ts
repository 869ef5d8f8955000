/** The mean and deviation of all the numbers added so far, by Welford's method. It is plain data, to be saved as it is. */
export interface RunningStats {
  count: number;
  mean: number;
  squares: number;
}

export function statsOf(values: Iterable<number> = []): RunningStats {
  const stats = { count: 0, mean: 0, squares: 0 };
  for (const value of values) add(stats, value);
  return stats;
}

export function add(stats: RunningStats, value: number): void {
  const gap = value - stats.mean;
  stats.mean += gap / ++stats.count;
  stats.squares += gap * (value - stats.mean);
}

export const deviationOf = ({ count, squares }: RunningStats): number =>
  count > 1 ? Math.sqrt(squares / (count - 1)) : 0;
