import type { Setting } from "../protocol.js";
import type { Size } from "./camera.js";
import type { GraphLayout } from "./graph-layout.js";

/** How far across its cell the third axis shifts something, and how much smaller it is at the far end. */
const [DEPTH_SHIFT, DEPTH_SHRINK] = [0.5, 0.45];

/** Where something is put that stands on a node which is not drawn. */
const OUT_OF_VIEW = { x: -1e9, y: -1e9 };

export interface Spot {
  x: number;
  y: number;
  /** 1, or less for what is further off. */
  size: number;
}

/**
 * Lays a space on a plane. Of any number of axes, two are drawn, a third shows as size, and the rest are flattened.
 * A graph goes by its layout.
 */
export class Projection {
  readonly ground: Size;
  readonly isGrid: boolean;
  readonly axisCount: number;
  readonly depthAxis: number | undefined;
  readonly across: number;
  readonly down: number;
  readonly #depth: number;

  constructor(
    readonly looks: Setting["looks"],
    axes: readonly [number, number],
    readonly layout?: GraphLayout,
  ) {
    const { size } = looks;
    [this.across, this.down] = size.length > 2 && Math.max(...axes) < size.length ? axes : [0, 1];
    this.isGrid = looks.type === "grid";
    this.axisCount = layout?.graph.axes ?? size.length;
    this.ground = layout?.ground ?? { width: size[this.across] ?? 1, height: size[this.down] ?? 1 };
    this.depthAxis = [...size.keys()].find((axis) => axis !== this.across && axis !== this.down);
    this.#depth = this.depthAxis === undefined ? 0 : size[this.depthAxis]! - Number(this.isGrid);
  }

  /** `at` holds the point's coordinates from index `first` on. */
  spotOf(at: readonly number[], first = 0): Spot {
    if (this.layout)
      return { ...(this.layout.pointOf(at.slice(first, first + this.axisCount)) ?? OUT_OF_VIEW), size: 1 };
    const depth = this.#depth > 0 ? at[first + this.depthAxis!]! / this.#depth : 0;
    const middle = this.isGrid ? 0.5 + (this.#depth > 0 ? DEPTH_SHIFT * (depth - 0.5) : 0) : 0;
    const y = this.axisCount < 2 ? 0.5 : at[first + this.down]! + middle;
    const size = (1 - DEPTH_SHRINK * depth) * (this.isGrid && this.#depth > 0 ? 0.62 : 1);
    return { x: at[first + this.across]! + middle, y, size };
  }

  shows({ x }: Spot): boolean {
    return x > OUT_OF_VIEW.x / 2;
  }

  /** The point under a place on the ground. The axes that are not drawn stay as in `from`. */
  pointOf(x: number, y: number, from: readonly number[]): number[] | undefined {
    if (this.layout) return this.layout.nodeAt(x, y);
    if (x < 0 || y < 0 || x >= this.ground.width || y >= this.ground.height) return undefined;
    const snapped = (value: number): number => (this.isGrid ? Math.floor(value) : value);
    return from.map((value, axis) => (axis === this.across ? snapped(x) : axis === this.down ? snapped(y) : value));
  }
}
