// The embedded ranker: ridge logistic regression on every column, alone and crossed with the first.
// The crossing lets it learn that a move works for one cause and not another, from a few dozen rows.
import { createHash } from "node:crypto";
import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { MoonvaleError } from "../errors.js";

export type Cell = string | number;

export interface Table {
  columns: string[];
  rows: Cell[][];
}

/** The rarest terms beyond these are left out, which bounds the time that a fit takes. */
const MOST_TERMS = 600;
/** How firmly each weight is held to 0: the inverse of its prior's variance. */
const RIDGE = { alone: 1, crossed: 0.25, slope: 4 };
const MOST_DEVIATIONS = 3;
const MOST_ROUNDS = 25;
const SETTLED = 1e-3;

/** A column of numbers has a scale, and a column of categories has none. */
type Scale = { mean: number; deviation: number } | undefined;
type Term = { name: string; value: number; ridge: number };
type Sparse = { places: number[]; values: number[] };

function scaleOf(cells: Cell[]): Scale {
  if (!cells.every((cell) => typeof cell === "number")) return undefined;
  const column = Matrix.columnVector(cells);
  return { mean: column.mean(), deviation: column.standardDeviation() || Infinity };
}

function termsOf(row: Cell[], scales: Scale[]): Term[] {
  const terms = [{ name: "", value: 1, ridge: RIDGE.crossed }];
  row.forEach((cell, column) => {
    const scale = scales[column];
    const deviations = scale ? (Number(cell) - scale.mean) / scale.deviation || 0 : 1;
    const value = Math.max(-MOST_DEVIATIONS, Math.min(MOST_DEVIATIONS, deviations));
    const name = scale ? `${column}` : `${column}=${cell}`;
    terms.push({ name, value, ridge: RIDGE.alone });
    if (column > 0 && !scales[0])
      terms.push({ name: `${name}\0${row[0]}`, value, ridge: scale ? RIDGE.slope : RIDGE.crossed });
  });
  return terms;
}

function chanceOf({ places, values }: Sparse, weights: number[]): number {
  return 1 / (1 + Math.exp(-places.reduce((sum, place, i) => sum + weights[place]! * values[i]!, 0)));
}

/** Newton's method. The rows are sparse, so the curvature is summed here and only solved as a matrix. */
function solve(rows: Sparse[], labels: number[], ridges: number[]): number[] {
  let weights = ridges.map(() => 0);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const curvature = Matrix.diag(ridges).to2DArray();
    const slope = weights.map((weight, place) => -weight * ridges[place]!);
    rows.forEach((row, index) => {
      const [{ places, values }, p] = [row, chanceOf(row, weights)];
      for (let i = 0; i < places.length; i++) {
        const line = curvature[places[i]!]!;
        slope[places[i]!]! += (labels[index]! - p) * values[i]!;
        for (let j = 0; j < places.length; j++) line[places[j]!]! += p * (1 - p) * (values[i]! * values[j]!);
      }
    });
    const change = new CholeskyDecomposition(curvature).solve(Matrix.columnVector(slope)).to1DArray();
    const largest = Math.max(...change.map(Math.abs));
    // A full step can overshoot where one term tells the labels apart.
    weights = weights.map((weight, place) => weight + change[place]! / Math.max(1, largest / 2));
    if (largest < SETTLED) break;
  }
  return weights;
}

/** A model of the chance that a row's label is 1. The same rows always give the same model and id. */
export class Fit {
  readonly id: string;
  readonly #columns: string[];
  readonly #scales: Scale[];
  readonly #places: Map<string, number>;
  readonly #weights: number[];

  /** A column is of categories if `categorical` has its position, from 0, or if it holds any text. */
  constructor({ columns, rows }: Table, labels: number[], categorical: number[]) {
    this.#columns = columns;
    this.#scales = columns.map((_, i) => (categorical.includes(i) ? undefined : scaleOf(rows.map((row) => row[i]!))));
    const seen = new Map<string, { count: number; ridge: number }>();
    for (const row of rows) {
      for (const { name, ridge } of termsOf(row, this.#scales))
        seen.set(name, { count: (seen.get(name)?.count ?? 0) + 1, ridge });
    }
    const kept = [...seen].sort(([, a], [, b]) => b.count - a.count).slice(0, MOST_TERMS);
    this.#places = new Map(kept.map(([name], place) => [name, place]));
    this.#weights = solve(
      rows.map((row) => this.#sparse(row)),
      labels,
      kept.map(([, { ridge }]) => ridge),
    );
    const learned = JSON.stringify([columns, kept, this.#weights]);
    this.id = `embedded-${createHash("sha256").update(learned).digest("hex").slice(0, 16)}`;
  }

  /** Rounded, so that the last bits of `exp` cannot change a ranking or a prompt. */
  predict({ columns, rows }: Table): number[] {
    if (columns.join() !== this.#columns.join())
      throw new MoonvaleError(`this fit needs the columns that it was made with: ${this.#columns.join(", ")}`);
    return rows.map((row) => Math.round(1e6 * chanceOf(this.#sparse(row), this.#weights)) / 1e6);
  }

  #sparse(row: Cell[]): Sparse {
    const known = termsOf(row, this.#scales).filter(({ name }) => this.#places.has(name));
    return { places: known.map(({ name }) => this.#places.get(name)!), values: known.map(({ value }) => value) };
  }
}
