import type { Contract } from "./layout.js";

export type Row = Float32Array | Float64Array;

/** The way from a body to a point. Each is given as its coordinates, at some index of an array. */
export class Ways {
  readonly axes: number;
  /** Of a token up to its last number about the way, presence included. */
  readonly width: number;
  readonly #space: Contract["space"];
  readonly #size: Float64Array;
  readonly #window: number;
  readonly #widest: number;
  readonly #from: Float64Array;
  readonly #gaps: Float64Array;

  constructor(space: Contract["space"]) {
    this.#space = space;
    this.axes = space.axes.length;
    this.width = 2 * this.axes + 3;
    this.#size = Float64Array.from(space.size);
    this.#window = space.window ?? Infinity;
    this.#from = new Float64Array(this.axes);
    this.#gaps = this.#size.slice();
    this.#widest = this.#length() || 1;
  }

  /** Stands the body at a point, and writes that point as shares of the space. */
  standAt(point: Float64Array, index: number, row: Row, at: number): void {
    for (let i = 0; i < this.axes; i++) {
      const extent = this.#size[i]!;
      row[at + i] = (this.#from[i] = point[index + i]!) / (this.#space.is_grid ? Math.max(1, extent - 1) : extent);
    }
  }

  /** The distance to a point, or infinity if that is outside the body's window. */
  distanceInSight(point: Float64Array, index: number): number {
    return this.#aim(point, index) ? this.#length() : Infinity;
  }

  /** Starts a token with its presence and the way to a point. */
  write(point: Float64Array, index: number, row: Row, at: number): void {
    this.#aim(point, index);
    const { axes } = this;
    const distance = this.#length();
    row[at] = 1;
    for (let i = 0; i < axes; i++) {
      const gap = this.#gaps[i]!;
      row[at + 1 + i] = gap / this.#size[i]!;
      row[at + 1 + axes + i] = gap > 0 ? 1 : gap < 0 ? -1 : 0;
    }
    row[at + 1 + 2 * axes] = distance / this.#widest;
    row[at + 2 + 2 * axes] = distance <= this.#space.reach ? 1 : 0;
  }

  #aim(point: Float64Array, index: number): boolean {
    let isInSight = true;
    for (let i = 0; i < this.axes; i++) {
      let gap = point[index + i]! - this.#from[i]!;
      if (this.#space.wraps && Math.abs(gap) * 2 > this.#size[i]!) gap -= Math.sign(gap) * this.#size[i]!;
      if (Math.abs(gap) > this.#window) isInSight = false;
      this.#gaps[i] = gap;
    }
    return isInSight;
  }

  #length(): number {
    const { metric } = this.#space;
    let total = 0;
    for (let i = 0; i < this.axes; i++) {
      const gap = Math.abs(this.#gaps[i]!);
      total = metric === "manhattan" ? total + gap : metric === "euclidean" ? total + gap * gap : Math.max(total, gap);
    }
    return metric === "euclidean" ? Math.sqrt(total) : total;
  }
}
