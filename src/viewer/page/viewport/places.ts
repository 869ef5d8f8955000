// Marks the places that a world declares: a tint or an emblem for each, and its name where there is room.
import type { Setting } from "../protocol.js";
import { ink } from "../theme.js";
import type { Placing } from "./camera.js";
import { type Floorplan, holdsOthers, type Place, placeColours } from "./floorplan.js";
import { iconFor, paintIcon } from "./icons.js";
import { type Box, boxAround, isClear, overlap, paintPill, pillSize } from "./labels.js";
import type { Projection } from "./projection.js";
import { plainName } from "./vocabulary.js";

const LEAST_NAMED_PX = 6;
/** In cells. */
const [LEAST_EMBLEM_ROOM, EMBLEM] = [3, 1.7];

type Context = CanvasRenderingContext2D;

function boxesOf({ runs }: Place, { left, top, scale }: Placing, projection: Projection): Box[] {
  return runs.map(({ at, length }) => {
    const [first, last] = [at, at.with(0, at[0]! + length - 1)].map((point) => projection.spotOf(point));
    const side = Math.max(projection.isGrid ? 1 : 16, scale * first!.size);
    return {
      x: left + first!.x * scale - side / 2,
      y: top + first!.y * scale - side / 2,
      width: (last!.x - first!.x) * scale + side,
      height: (last!.y - first!.y) * scale + side,
    };
  });
}

function boundsOf(boxes: Box[]): Box {
  return boxes.reduce((a, b) => {
    const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
    return {
      x,
      y,
      width: Math.max(a.x + a.width, b.x + b.width) - x,
      height: Math.max(a.y + a.height, b.y + b.height) - y,
    };
  });
}

/** For a space with no floors to show them. One that holds others is fainter, to let them show. */
export function tintPlaces(context: Context, placing: Placing, projection: Projection, { looks }: Setting): void {
  const colours = placeColours(looks);
  for (const [i, place] of looks.places.entries()) {
    context.beginPath();
    for (const { x, y, width, height } of boxesOf(place, placing, projection)) context.rect(x, y, width, height);
    context.fillStyle = colours[i]!;
    context.globalAlpha = holdsOthers(looks, i) ? 0.07 : 0.2;
    context.fill();
  }
  context.globalAlpha = 1;
}

/** Lays a faint icon in the middle of each large floor, which says what it is for even where its name does not fit. */
export function paintEmblems(context: Context, placing: Placing, projection: Projection, { looks }: Setting): void {
  for (const [i, place] of looks.places.entries()) {
    const icon = !holdsOthers(looks, i) && iconFor(place.label);
    if (!icon) continue;
    const boxes = boxesOf(place, placing, projection);
    const { x, y, width, height } = boundsOf(boxes);
    const [across, down, side] = [x + width / 2, y + height / 2, EMBLEM * placing.scale];
    if (
      Math.min(width, height) < (LEAST_EMBLEM_ROOM - 0.5) * placing.scale ||
      isClear(boxAround(across, down, 1), boxes)
    )
      continue;
    paintIcon(context, icon, across, down, side, `${ink.peek().text}38`);
  }
}

/** A name is a sign on its place's top edge or, if a door or another name is there, on its bottom edge or within it. */
export function namePlaces(
  context: Context,
  placing: Placing,
  projection: Projection,
  { looks }: Setting,
  plan: Floorplan | undefined,
): Box[] {
  const { left, top, scale } = placing;
  if (scale < LEAST_NAMED_PX) return [];
  const taken = [...(plan?.doors ?? [])].map((door) => {
    const [x, y] = plan!.pointOf(door);
    return boxAround(left + (x + 0.5) * scale, top + (y + 0.5) * scale, scale, scale / 2);
  });
  for (const place of looks.places) {
    const bounds = boundsOf(boxesOf(place, placing, projection));
    if (overlap(bounds, { ...placing, x: 0, y: 0 }) === 0) continue;
    const text = plainName(place.label);
    const { width, height } = pillSize(context, text, scale < 14 ? 8 : scale < 40 ? 11 : 13);
    const { at } = place.runs[0]!;
    const toWall = plan?.roomAt.has(plan.cellAt(at)) ? scale / 2 : 0;
    const box = [-toWall, bounds.height + toWall, height, 2 * height + 2]
      .map((down) => boxAround(bounds.x + bounds.width / 2, bounds.y + down, width, height))
      .find((each) => isClear(each, taken));
    if (!box) continue;
    taken.push(box);
    paintPill(context, text, box);
  }
  return taken;
}

/** The innermost place that holds a point. */
export function placeAt({ looks }: Setting, point: number[]): Place | undefined {
  const holds = ({ at, length }: Place["runs"][number]): boolean =>
    at.every((value, axis) => (axis === 0 ? point[0]! >= value && point[0]! < value + length : point[axis] === value));
  return looks.places.findLast(({ runs }) => runs.some(holds));
}
