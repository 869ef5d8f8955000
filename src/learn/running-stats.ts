/** The mean and deviation of all the numbers added so far, by Welford's method. It is plain data, to be saved as it is. */
export interface Spread {
  count: number;
  mean: number;
  squares: number;
}

export function spreadOf(values: Iterable<number> = []): Spread {
  const spread = { count: 0, mean: 0, squares: 0 };
  for (const value of values) add(spread, value);
  return spread;
}

export function add(spread: Spread, value: number): void {
  const gap = value - spread.mean;
  spread.mean += gap / ++spread.count;
  spread.squares += gap * (value - spread.mean);
}

export const deviationOf = ({ count, squares }: Spread): number => (count > 1 ? Math.sqrt(squares / (count - 1)) : 0);
