// Paints a floorplan. Its shapes are made once, in cells, so that a moving camera has only to fill them.
import { mixed } from "../colours.js";
import { ink } from "../theme.js";
import { inCells, type Placing } from "./camera.js";
import type { Floorplan, Patch } from "./floorplan.js";
import { colourOf, GRASS } from "./surfaces.js";

/** In cells. A wall is drawn along the middle of its cells, and the floors on each side reach under it. */
export const [WALL_THICKNESS, WALL_HEIGHT] = [0.26, 0.24];
const LEAST_GRAINED_PX = 12;
const WINDOW_EVERY = 3;

type Context = CanvasRenderingContext2D;

/** From 0 to 1, and always the same for one number. */
export function chanceOf(seed: number): number {
  const stirred = Math.imul(seed ^ (seed >>> 7), 0x9e3779b1);
  return (Math.imul(stirred ^ (stirred >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
}

export class Scenery {
  readonly #floors: Path2D[];
  /** For each square, half a cell on a side: 1 more than the index of the patch on top, or 0 for open ground. */
  readonly #tops: Uint32Array;
  readonly #walls = new Path2D();
  readonly #windows = new Path2D();
  readonly #rooms: Path2D[] = [];

  constructor(readonly plan: Floorplan) {
    this.#tops = new Uint32Array(4 * plan.width * plan.height);
    this.#floors = plan.patches.map(({ cells, isIndoors }, i) => {
      const squares = this.#squaresOf(cells, isIndoors);
      for (const square of squares) this.#tops[square] = i + 1;
      return this.#shapeOf(squares);
    });
    for (let cell = 0; cell < plan.width * plan.height; cell++) if (plan.isWall(cell)) this.#build(cell);
  }

  roomShape(room: number): Path2D {
    return (this.#rooms[room] ??= this.#shapeOf(this.#squaresOf(this.plan.rooms[room]!, true)));
  }

  /** Open ground is left bare under fields, whose colours would be lost on grass. */
  paintFloors(context: Context, placing: Placing, isBare: boolean): void {
    const patches: (Omit<Patch, "cells"> | undefined)[] = [
      isBare ? undefined : { surface: GRASS },
      ...this.plan.patches,
    ];
    const grains = placing.scale >= LEAST_GRAINED_PX ? this.#grainsIn(placing, patches) : [];
    inCells(context, placing, () => {
      context.lineJoin = context.lineCap = "round";
      for (const [i, patch] of patches.entries()) {
        if (!patch) continue;
        const [shape, grain] = [this.#floors[i - 1], grains[i]];
        const [colour, gleam] = [colourOf(patch.surface, patch.stain), patch.surface.gleam];
        context.fillStyle = colour;
        if (shape && !patch.isIndoors) {
          // Nothing outdoors has a sharp corner.
          [context.strokeStyle, context.lineWidth] = [colour, 0.16];
          context.stroke(shape);
        }
        if (shape) context.fill(shape);
        else context.fillRect(0, 0, this.plan.width, this.plan.height);
        context.strokeStyle = mixed(colour, gleam ?? "#000000", gleam ? 0.4 : patch.isIndoors ? 0.08 : 0.13);
        context.lineWidth = Math.max(0.03, 1 / placing.scale / devicePixelRatio);
        if (grain) context.stroke(grain);
      }
    });
  }

  paintWalls(context: Context, placing: Placing): void {
    const { shadow, wallFace, wall, pane } = ink.peek();
    inCells(context, placing, () => {
      context.translate(0.1, WALL_HEIGHT / 2 + 0.1);
      for (const [colour, across, up] of [
        [shadow, 0, 0],
        [wallFace, 0.1, 0.1],
        [wall, 0, WALL_HEIGHT],
      ] as const) {
        context.translate(-across, -up);
        context.fillStyle = colour;
        context.fill(this.#walls);
      }
      context.fillStyle = pane;
      context.fill(this.#windows);
    });
  }

  #squaresOf(cells: number[], reachesUnderWalls = false): number[] {
    const [{ plan }, squares, reach] = [this, new Set<number>(), Number(reachesUnderWalls)];
    for (const cell of cells) {
      const [x, y] = plan.pointOf(cell);
      for (let row = 2 * y - reach; row < 2 * y + 2 + reach; row++)
        for (let column = 2 * x - reach; column < 2 * x + 2 + reach; column++) {
          const under = plan.cellAt([column / 2, row / 2]);
          if (under === cell || plan.isBuilt(under)) squares.add(row * 2 * plan.width + column);
        }
    }
    return [...squares].sort((a, b) => a - b);
  }

  #shapeOf(squares: number[]): Path2D {
    const [shape, columns] = [new Path2D(), 2 * this.plan.width];
    let length = 0;
    for (const [i, square] of squares.entries()) {
      length++;
      if (squares[i + 1] === square + 1 && (square + 1) % columns !== 0) continue;
      shape.rect(((square % columns) + 1 - length) / 2, Math.floor(square / columns) / 2, length / 2, 0.5);
      length = 0;
    }
    return shape;
  }

  #grainsIn({ left, top, scale, width, height }: Placing, patches: (Omit<Patch, "cells"> | undefined)[]): Path2D[] {
    const [grains, side, columns] = [[] as Path2D[], scale / 2, 2 * this.plan.width];
    const lastColumn = Math.min(columns, (width - left) / side);
    const lastRow = Math.min(2 * this.plan.height, (height - top) / side);
    for (let row = Math.max(0, Math.floor(-top / side)); row < lastRow; row++)
      for (let column = Math.max(0, Math.floor(-left / side)); column < lastColumn; column++) {
        const square = row * columns + column;
        const index = this.#tops[square]!;
        patches[index]?.surface.grain((grains[index] ??= new Path2D()), column / 2, row / 2, chanceOf(square));
      }
    return grains;
  }

  /** Joins a wall's cell to those beside it. One that stands alone is a pillar, and a block of them is solid. */
  #build(cell: number): void {
    const { plan } = this;
    const [x, y] = plan.pointOf(cell).map((value) => value + 0.5) as [number, number];
    const at = (across: number, down: number): number => plan.beside(cell, across, down);
    const reach = (across: number, down: number): number => (plan.isBuilt(at(across, down)) ? 0.5 : WALL_THICKNESS / 2);
    const [left, right, up, down] = [reach(-1, 0), reach(1, 0), reach(0, -1), reach(0, 1)];
    if (Math.max(left, right, up, down) < 0.5) return this.#walls.roundRect(x - 0.35, y - 0.35, 0.7, 0.7, 0.12);
    this.#walls.rect(x - left, y - WALL_THICKNESS / 2, left + right, WALL_THICKNESS);
    this.#walls.rect(x - WALL_THICKNESS / 2, y - up, WALL_THICKNESS, up + down);
    if ([at(1, 0), at(0, 1), at(1, 1)].every((other) => plan.isWall(other))) this.#walls.rect(x, y, 1, 1);

    const [above, below] = [at(0, -1), at(0, 1)];
    const isStraight = plan.isWall(at(-1, 0)) && plan.isWall(at(1, 0)) && !plan.isBuilt(above) && !plan.isBuilt(below);
    if (isStraight && plan.roomAt.has(above) !== plan.roomAt.has(below) && Math.floor(x) % WINDOW_EVERY === 0)
      this.#windows.rect(x - 0.35, y - 0.06, 0.7, 0.12);
  }
}
