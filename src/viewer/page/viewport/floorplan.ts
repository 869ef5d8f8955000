// Reads a flat grid as a builder would: what is indoors, what each floor is made of, and where people tread.
import type { Picture, Setting } from "../protocol.js";
import { declaredColour, styleColour } from "../colours.js";
import { BOARDS, EARTH, PAVING, type Surface, surfaceFor } from "./surfaces.js";

const [FIRST_PLACE_COLOUR, FIRST_GROUND_COLOUR, FIRST_GROUND_MARK] = [7, 8, 49];
/** The share of its edge that must be wall for a place, or the whole map, to be indoors. */
const WALLED_IN = 0.75;

type Looks = Setting["looks"];
export type Place = Looks["places"][number];

/** Cells are numbered row by row. */
export interface Patch {
  cells: number[];
  surface: Surface;
  stain?: string | undefined;
  isIndoors?: boolean;
}

/** Places of one name, such as a town's homes, share a colour. */
export function placeColours({ places }: Looks): string[] {
  const sorts = places.map(({ label }) => label.replace(/ \d+$/, ""));
  const order = new Map([...new Set(sorts)].map((sort, i) => [sort, i]));
  return places.map((place, i) => styleColour(place, FIRST_PLACE_COLOUR + order.get(sorts[i]!)!));
}

export const holdsOthers = ({ places }: Looks, index: number): boolean =>
  (places[index + 1]?.depth ?? 0) > places[index]!.depth;

export function groundLook({ ground_styles }: Looks, index: number): Omit<Patch, "cells"> {
  const style = ground_styles[index]!;
  const surface = surfaceFor(style.name);
  return surface
    ? { surface, stain: declaredColour(style) }
    : { surface: PAVING, stain: styleColour(style, FIRST_GROUND_COLOUR + index) };
}

/** Which of the `ground_styles` a cell has, or less than 0 for plain floor. */
export const groundAt = (grounds: string | undefined, cell: number): number =>
  grounds === undefined ? -1 : grounds.charCodeAt(cell) - FIRST_GROUND_MARK;

export class Floorplan {
  readonly width: number;
  readonly height: number;
  readonly doors: Set<number>;
  /** The cells of each stretch of floor that walls and doors close in. */
  readonly rooms: number[][] = [];
  /** By cell, its index in `rooms`. */
  readonly roomAt = new Map<number, number>();
  /** From the lowest up. */
  readonly patches: Patch[];
  readonly #walls: string;

  /** Nothing for a space that is no flat grid, or that has nothing built or named on it. */
  static of(looks: Looks, scene: Picture["scene"]): Floorplan | undefined {
    if (looks.type !== "grid" || looks.size.length !== 2 || looks.stride > 1) return undefined;
    const plan = new Floorplan(looks, scene);
    return plan.patches.length > 0 || plan.#walls.includes("#") ? plan : undefined;
  }

  private constructor(looks: Looks, { terrain, objects, things }: Picture["scene"]) {
    const { walls = "", grounds } = terrain ?? looks;
    [this.width, this.height] = looks.size as [number, number];
    this.#walls = walls;
    this.doors = new Set(objects.filter(({ sort }) => sort === "door").map(({ at }) => this.cellAt(at)));
    const all = Array.from({ length: this.width * this.height }, (_, cell) => cell);
    const places = looks.places.map((place) => this.cellsOf(place));
    if (walls.includes("#")) this.#findRooms(all, places);

    const colours = placeColours(looks);
    const marks = things.filter(({ sort, name }) => sort === "place" && surfaceFor(name));
    this.patches = [
      { cells: this.#footpaths(), surface: EARTH },
      { cells: this.rooms.flat(), surface: BOARDS, isIndoors: true },
      ...looks.places.flatMap((place, i) => this.#patchOf(place, places[i]!, colours[i]!, holdsOthers(looks, i))),
      ...[...new Set(marks.map(({ name }) => surfaceFor(name)!))].map((surface) => ({
        cells: marks.filter(({ name }) => surfaceFor(name) === surface).map(({ at }) => this.cellAt(at)),
        surface,
      })),
      ...looks.ground_styles.map((_, i) => ({
        cells: all.filter((cell) => groundAt(grounds, cell) === i),
        ...groundLook(looks, i),
      })),
    ].filter(({ cells }) => cells.length > 0);
  }

  /** Less than 0 off the map. */
  cellAt([x = 0, y = 0]: readonly number[]): number {
    return x < 0 || y < 0 || x >= this.width || y >= this.height ? -1 : Math.floor(y) * this.width + Math.floor(x);
  }

  pointOf(cell: number): [x: number, y: number] {
    return [cell % this.width, Math.floor(cell / this.width)];
  }

  beside(cell: number, across: number, down: number): number {
    const [x, y] = this.pointOf(cell);
    return this.cellAt([x + across, y + down]);
  }

  cellsOf({ runs }: Place): number[] {
    return runs.flatMap(({ at, length }) => Array.from({ length }, (_, i) => this.cellAt(at) + i));
  }

  isWall(cell: number): boolean {
    return this.#walls[cell] === "#";
  }

  /** A wall, or a door in one. */
  isBuilt(cell: number): boolean {
    return this.isWall(cell) || this.doors.has(cell);
  }

  /** Whether what is built at a cell runs from side to side, and not up and down. */
  runsAcross(cell: number): boolean {
    const [above, below, left, right] = this.#around(cell).map((other) => Number(this.isBuilt(other)));
    return left! + right! >= above! + below!;
  }

  #around(cell: number): number[] {
    return [this.beside(cell, 0, -1), this.beside(cell, 0, 1), this.beside(cell, -1, 0), this.beside(cell, 1, 0)];
  }

  /** Each cell that can be reached from `starts`, with the one that it was reached from. */
  #flood(starts: number[], mayEnter: (cell: number) => boolean): Map<number, number> {
    const reached = new Map(starts.map((cell) => [cell, -1]));
    for (const cell of reached.keys())
      for (const next of this.#around(cell))
        if (next >= 0 && !reached.has(next) && !this.isBuilt(next) && mayEnter(next)) reached.set(next, cell);
    return reached;
  }

  #isWalledIn(edge: number[]): boolean {
    return edge.length > 0 && edge.filter((cell) => this.isBuilt(cell)).length >= WALLED_IN * edge.length;
  }

  /** Outdoors is all that is open to the map's rim, but for a walled place with a mere gap for a door. */
  #findRooms(all: number[], places: number[][]): void {
    const rim = all.filter((cell) => this.#around(cell).includes(-1));
    const walled = new Set(
      places.flatMap((cells) => {
        const own = new Set(cells);
        return this.#isWalledIn(cells.flatMap((cell) => this.#around(cell)).filter((cell) => !own.has(cell)))
          ? cells
          : [];
      }),
    );
    const open = this.#isWalledIn(rim) ? [] : rim.filter((cell) => !this.isBuilt(cell) && !walled.has(cell));
    const outdoors = this.#flood(open, (cell) => !walled.has(cell));
    for (const cell of all) {
      if (outdoors.has(cell) || this.isBuilt(cell) || this.roomAt.has(cell)) continue;
      const room = [...this.#flood([cell], (next) => !outdoors.has(next)).keys()];
      for (const each of room) this.roomAt.set(each, this.rooms.length);
      this.rooms.push(room);
    }
  }

  /** The shortest ways from every outer door to the one in their midst. */
  #footpaths(): number[] {
    const isOutdoors = (cell: number): boolean => cell >= 0 && !this.isBuilt(cell) && !this.roomAt.has(cell);
    const doors = [...this.doors].filter((door) => this.#around(door).some(isOutdoors)).sort((a, b) => a - b);
    const steps = doors.map((door) => this.#around(door).find(isOutdoors)!);
    if (steps.length === 0) return [];
    const cameFrom = this.#flood([steps[steps.length >> 1]!], isOutdoors);
    const trodden = new Set(doors);
    for (const step of steps)
      for (let cell = step; cell >= 0 && !trodden.has(cell); cell = cameFrom.get(cell) ?? -1) trodden.add(cell);
    return [...trodden];
  }

  #patchOf(place: Place, cells: number[], colour: string, isOuter: boolean): Patch[] {
    const [surface, indoors] = [surfaceFor(place.label), cells.filter((cell) => this.roomAt.has(cell))];
    const stain = surface ? declaredColour(place) : colour;
    if (2 * indoors.length > cells.length)
      return [{ cells: indoors, surface: surface ?? BOARDS, stain, isIndoors: true }];
    // A district has no floor of its own, and would hide all that it holds.
    if (isOuter && !surface) return [];
    return [{ cells: cells.filter((cell) => !this.roomAt.has(cell)), surface: surface ?? PAVING, stain }];
  }
}
