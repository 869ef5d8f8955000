// A sweep's result as tidy tables, each with its header as the first row.
import { troublesOf } from "../../console/wording.js";
import { spendingOf, type SweepCell, type SweepTable } from "./results.js";

export const measuresOf = (cells: SweepCell[]): string[] => [
  ...new Set(cells.flatMap(({ measures }) => Object.keys(measures))),
];

/** A parameter often has the name of a measure, or of another column. */
export const axisColumns = ([first]: Pick<SweepCell, "axes">[], others: string[]): string[] =>
  Object.keys(first!.axes).map((name) => (others.includes(name) ? `set_${name}` : name));

/** A sweep with no model has none, and one with no price has no cost. */
export function spendingColumns(cells: SweepCell[]): string[] {
  const tokens = cells.some(({ tokensIn }) => tokensIn > 0) ? ["tokens_in", "tokens_out"] : [];
  return cells.some(({ cost }) => cost !== undefined) ? [...tokens, "cost"] : tokens;
}

function runs({ cells }: SweepTable): unknown[][] {
  const spending = spendingColumns(cells);
  const measures = measuresOf(cells);
  const rows = cells.flatMap((cell) =>
    cell.runs.map((run) => {
      const { faults, refusals, defaults } = troublesOf(run);
      const { tokensIn, tokensOut, cost } = spendingOf([run.minds, run.survey]);
      return [
        run.run,
        run.seed,
        ...Object.values(cell.axes),
        run.tick,
        run.digest,
        run.outcome,
        faults + (run.survey?.unanswered ?? 0),
        refusals,
        defaults,
        run.minds?.budgetSpent ?? false,
        ...measures.map((name) => run.measures[name]),
        ...[tokensIn, tokensOut, cost].slice(0, spending.length),
      ];
    }),
  );
  const columns = ["tick", "digest", "outcome", "faults", "refusals", "defaults", "budget_spent", ...measures];
  const axes = axisColumns(cells, ["run", "seed", ...columns]);
  const spent = spending.map((name) => (measures.includes(name) || axes.includes(name) ? `model_${name}` : name));
  return [["run", "seed", ...axes, ...columns, ...spent], ...rows];
}

// prettier-ignore
const CELL_COLUMNS = [
  "measure", "n", "mean", "low", "high", "is_baseline", "pairs", "difference", "difference_low", "difference_high",
  "runs", "failed", "budget_spent", "seeds_alike", "like_baseline", "faults", "refusals", "defaults",
  "tokens_in", "tokens_out", "cost",
];

const totalOf = (counts: Record<string, number>): number => Object.values(counts).reduce((a, b) => a + b, 0);

function cells({ cells: all, baseline }: SweepTable): unknown[][] {
  const rows = all.flatMap((cell, i) =>
    measuresOf(all).map((measure) => {
      const { n = 0, mean, low, high } = cell.measures[measure] ?? {};
      const difference = cell.differences?.[measure];
      const compared = [i === baseline, difference?.n, difference?.mean, difference?.low, difference?.high];
      const troubles = [
        cell.failed.length,
        cell.runs.filter(({ minds }) => minds?.budgetSpent).length,
        cell.seedsAlike,
        cell.likeBaseline,
        totalOf(cell.faults),
        totalOf(cell.refusals),
        cell.defaults,
      ];
      const spent = [cell.tokensIn, cell.tokensOut, cell.cost];
      return [
        ...Object.values(cell.axes),
        measure,
        n,
        mean,
        low,
        high,
        ...compared,
        cell.runs.length,
        ...troubles,
        ...spent,
      ];
    }),
  );
  return [[...axisColumns(all, CELL_COLUMNS), ...CELL_COLUMNS], ...rows];
}

/** `runs` has a row for each run, and `cells` one for each measure at each point. */
export const SWEEP_TABLES = { runs, cells };
