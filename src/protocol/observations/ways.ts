import type { CoordinateSpace, MeasuredSpace } from "./layout.js";

export type Row = Float32Array | Float64Array;

/** Turns what a space sent, at some index of an array, into where a body stands and the ways from there. */
export interface Ways {
  /** How many numbers are sent for where a body stands, and for each way. */
  readonly positionLength: number;
  readonly wayLength: number;
  /** Of a token up to its last number about the way, presence included. */
  readonly width: number;
  standAt(sent: Float64Array, index: number, row: Row, at: number): void;
  /** Starts a token with its presence and a way. */
  write(sent: Float64Array, index: number, row: Row, at: number): void;
}

export class MeasuredWays implements Ways {
  readonly positionLength: number;
  readonly wayLength: number;
  readonly width: number;

  constructor({ position, way }: MeasuredSpace) {
    this.positionLength = position.length;
    this.wayLength = way.length;
    this.width = way.length + 1;
  }

  standAt(sent: Float64Array, index: number, row: Row, at: number): void {
    row.set(sent.subarray(index, index + this.positionLength), at);
  }

  write(sent: Float64Array, index: number, row: Row, at: number): void {
    row[at] = 1;
    row.set(sent.subarray(index, index + this.wayLength), at + 1);
  }
}

/** The fast path of grids and continuous spaces, which send bare coordinates: far fewer numbers, and most only once. */
export class CoordinateWays implements Ways {
  readonly positionLength: number;
  readonly wayLength: number;
  readonly width: number;
  readonly axes: number;
  readonly #size: Float64Array;
  readonly #from: Float64Array;
  readonly #isGrid: boolean;
  readonly #wraps: boolean;
  readonly #isManhattan: boolean;
  readonly #isEuclidean: boolean;
  readonly #reach: number;
  readonly #window: number | undefined;
  readonly #widest: number;

  constructor(space: CoordinateSpace) {
    this.axes = this.positionLength = this.wayLength = space.axes.length;
    this.width = 2 * this.axes + 3;
    this.#size = Float64Array.from(space.size);
    this.#from = new Float64Array(this.axes);
    this.#isGrid = space.is_grid;
    this.#wraps = space.wraps;
    this.#isManhattan = space.metric === "manhattan";
    this.#isEuclidean = space.metric === "euclidean";
    this.#reach = space.reach;
    this.#window = space.window;
    this.#widest = this.#finished(space.size.reduce((total, extent) => this.#added(total, extent), 0)) || 1;
  }

  /** Stands the body at a point, and writes that point as shares of the space. */
  standAt(points: Float64Array, index: number, row: Row, at: number): void {
    for (let i = 0; i < this.axes; i++) {
      const extent = this.#size[i]!;
      row[at + i] = (this.#from[i] = points[index + i]!) / (this.#isGrid ? Math.max(1, extent - 1) : extent);
    }
  }

  /** The index of the nearest in the body's window, of `count` points in a row. -1 if there is none. */
  nearest(points: Float64Array, first: number, count: number): number {
    if (count === 1 && this.#window === undefined) return first;
    const window = this.#window ?? Infinity;
    let [nearest, least] = [-1, Infinity];
    for (let index = first, left = count; left > 0; left--, index += this.axes) {
      let total = 0;
      for (let i = 0; i < this.axes; i++) {
        const gap = Math.abs(this.#gap(points[index + i]!, i));
        total = gap > window ? Infinity : this.#added(total, gap);
      }
      if (total >= least) continue;
      nearest = index;
      least = total;
    }
    return nearest;
  }

  write(points: Float64Array, index: number, row: Row, at: number): void {
    const { axes } = this;
    let total = 0;
    for (let i = 0; i < axes; i++) {
      const gap = this.#gap(points[index + i]!, i);
      row[at + 1 + i] = gap / this.#size[i]!;
      // With no branch, since the processor could never guess it.
      row[at + 1 + axes + i] = +(gap > 0) - +(gap < 0);
      total = this.#added(total, Math.abs(gap));
    }
    const distance = this.#finished(total);
    row[at] = 1;
    row[at + 1 + 2 * axes] = distance / this.#widest;
    row[at + 2 + 2 * axes] = +(distance <= this.#reach);
  }

  #gap(coordinate: number, axis: number): number {
    const gap = coordinate - this.#from[axis]!;
    return this.#wraps && Math.abs(gap) * 2 > this.#size[axis]! ? gap - Math.sign(gap) * this.#size[axis]! : gap;
  }

  #added(total: number, gap: number): number {
    return this.#isManhattan ? total + gap : this.#isEuclidean ? total + gap * gap : Math.max(total, gap);
  }

  #finished(total: number): number {
    return this.#isEuclidean ? Math.sqrt(total) : total;
  }
}
