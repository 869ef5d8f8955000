// A sweep's result, as it reads at a terminal.
import {
  type Estimate,
  figure,
  measuresOf,
  money,
  oneLine,
  spendingColumns,
  SURVEY_PREFIX,
  type SweepCell,
  type SweepTable,
  table,
} from "../index.js";

function counted(counts: Record<string, number>): string {
  const parts = Object.entries(counts).flatMap(([name, count]) =>
    count > 0 ? `${oneLine(name, 40)} ${figure(count)}` : [],
  );
  return parts.join(", ") || "none";
}

function spread(measure: Estimate | undefined, runs: number): string {
  if (!measure) return "";
  const { n, mean, high } = measure;
  return `${figure(mean)}${high === undefined ? "" : ` ± ${figure(high - mean)}`}${n === runs ? "" : ` (of ${n})`}`;
}

function runsOf({ runs, failed }: SweepCell): string {
  const spent = runs.filter(({ minds }) => minds?.budgetSpent).length;
  const notes = [spent > 0 && `${spent} out of budget`, failed.length > 0 && `${failed.length} failed`].filter(Boolean);
  return `${runs.length}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`;
}

const isSurveys = (measure: string): boolean => measure.startsWith(SURVEY_PREFIX);

function means({ world, ticks, cells }: SweepTable): string[] {
  const spending = spendingColumns(cells);
  const spent = ({ tokensIn, tokensOut, cost }: SweepCell): string[] =>
    [figure(tokensIn), figure(tokensOut), cost === undefined ? "" : money(cost)].slice(0, spending.length);
  const measures = measuresOf(cells).filter((name) => !isSurveys(name));
  const rows = cells.map((cell) => [
    ...Object.values(cell.axes).map(String),
    runsOf(cell),
    ...measures.map((name) => spread(cell.measures[name], cell.runs.length)),
    // With no run to count over, "none" would read as a clean result.
    ...(cell.runs.length === 0
      ? []
      : [counted(cell.outcomes), counted(cell.faults), counted(cell.refusals), figure(cell.defaults), ...spent(cell)]),
  ]);
  const troubles = ["outcomes", "faults", "refusals", "defaults", ...spending.map((name) => name.replace("_", " "))];
  const heads = [...Object.keys(cells[0]!.axes), "runs", ...measures, ...troubles];
  return [
    `${world} after ${figure(ticks)} ticks: each measure's mean, ± its 95% interval`,
    "",
    ...table([heads, ...rows]),
  ];
}

export function describeSweep(result: SweepTable): string[] {
  const { cells, baseline } = result;
  const varied = Object.keys(cells[0]!.axes).filter((axis) =>
    cells.some(({ axes }) => axes[axis] !== cells[0]!.axes[axis]),
  );
  const nameOf = ({ axes }: SweepCell): string => varied.map((axis) => `${axis}=${axes[axis]}`).join(", ");
  const where = (some: SweepCell[]): string =>
    some.length === cells.length ? "" : ` at ${some.map(nameOf).join("; ")}`;
  /** A table of some measures alone, or nothing if it would be empty. */
  function section(title: string, some: SweepCell[], names: string[], from: "measures" | "differences"): string[] {
    if (some.length === 0 || names.length === 0) return [];
    const heads = [...varied, ...names.map((name) => (isSurveys(name) ? name.slice(SURVEY_PREFIX.length) : name))];
    const rows = some.map((cell) => [
      ...varied.map((axis) => String(cell.axes[axis])),
      ...names.map((name) => spread(cell[from]![name], cell.runs.length)),
    ]);
    return ["", title, "", ...table([heads, ...rows])];
  }
  const measures = measuresOf(cells);
  const surveyed = measures.filter(isSurveys);
  const compared = cells.filter(({ differences = {} }) => Object.keys(differences).length > 0);
  const against = `less the baseline (${nameOf(cells[baseline]!)}), paired by seed`;
  const alike = cells.filter(({ seedsAlike }) => seedsAlike);
  const unmoved = cells.filter(({ likeBaseline }) => likeBaseline);
  const cautions = [
    alike.length > 0 &&
      `Every seed gave the same transcript${where(alike)}. Such runs are no replicates, and their intervals are too narrow. Raise --temperature.`,
    unmoved.length > 0 &&
      `The transcripts${where(unmoved)} are the baseline's, seed for seed: no mind said or did anything else.`,
  ].filter((each) => each !== false);
  return [
    ...means(result),
    ...section(
      `Each ${against}`,
      compared,
      measures.filter((name) => !isSurveys(name)),
      "differences",
    ),
    ...section("The survey: shares of those who answered, and means of scales", cells, surveyed, "measures"),
    ...section(`The survey ${against}`, compared, surveyed, "differences"),
    ...(cautions.length > 0 ? ["", ...cautions] : []),
  ];
}
