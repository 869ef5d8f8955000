// Means over seeds, and their intervals.

export interface Estimate {
  n: number;
  mean: number;
  /** The 95% confidence interval of the mean, by Student's t. One value has none. */
  low?: number | undefined;
  high?: number | undefined;
}

const Z = 1.959963984540054;
const FEW_DEGREES = [12.7062, 4.30265, 3.18245, 2.77645, 2.57058, 2.44691, 2.36462, 2.306, 2.26216];

/** Past the table, Fisher's expansion in 1/degrees is good to three decimals. */
function tQuantile(degrees: number): number {
  const terms = [
    Z,
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
  ];
  return FEW_DEGREES[degrees - 1] ?? terms.reduce((sum, term, power) => sum + term / degrees ** power, 0);
}

export function estimate(values: readonly number[]): Estimate {
  const n = values.length;
  const mean = values.reduce((sum, value) => sum + value, 0) / n;
  if (n < 2) return { n, mean };
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (n - 1);
  const reach = tQuantile(n - 1) * Math.sqrt(variance / n);
  return { n, mean, low: mean - reach, high: mean + reach };
}

type Measured = { seed: number; measures: Record<string, number> };

const namesIn = (runs: Measured[]): string[] =>
  [...new Set(runs.flatMap(({ measures }) => Object.keys(measures)))].sort();

function estimates(names: string[], valuesOf: (name: string) => number[]): Record<string, Estimate> {
  const lists = names.map((name) => [name, valuesOf(name)] as const).filter(([, values]) => values.length > 0);
  return Object.fromEntries(lists.map(([name, values]) => [name, estimate(values)]));
}

export const meansOf = (runs: Measured[]): Record<string, Estimate> =>
  estimates(namesIn(runs), (name) => runs.flatMap(({ measures }) => measures[name] ?? []));

/** Each run less the baseline's of its seed. What the two share cancels, so this is tighter than two intervals. */
export function pairedDifferences(runs: Measured[], baseline: Measured[]): Record<string, Estimate> {
  const bySeed = new Map(baseline.map(({ seed, measures }) => [seed, measures]));
  return estimates(namesIn(runs), (name) =>
    runs.flatMap(({ seed, measures }) => {
      const own = measures[name];
      const other = bySeed.get(seed)?.[name];
      return own === undefined || other === undefined ? [] : own - other;
    }),
  );
}
