// Paints the places that a world declares: a tint for each, and its name where there is room.
import type { Setting } from "../protocol.js";
import { styleColour } from "../colours.js";
import { FONT, ink } from "../theme.js";
import type { Placing } from "./camera.js";
import type { Projection } from "./projection.js";
import { label } from "./things.js";

const LEAST_NAMED_PX = 9;
const FIRST_COLOUR = 7;
const LINE_PX = 13;

type Context = CanvasRenderingContext2D;
type Place = Setting["looks"]["places"][number];

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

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

/** Places of one name, such as a town's homes, share a colour. One that holds others is fainter, to let them show. */
export function paintPlaces(context: Context, placing: Placing, projection: Projection, { looks }: Setting): void {
  const sortOf = (place: Place): string => place.label.replace(/ \d+$/, "");
  const sorts = [...new Set(looks.places.map(sortOf))];
  for (const [i, place] of looks.places.entries()) {
    const holdsOthers = (looks.places[i + 1]?.depth ?? 0) > place.depth;
    context.beginPath();
    for (const { x, y, width, height } of boxesOf(place, placing, projection)) context.rect(x, y, width, height);
    context.fillStyle = styleColour(place, FIRST_COLOUR + sorts.indexOf(sortOf(place)));
    context.globalAlpha = holdsOthers ? 0.07 : 0.2;
    context.fill();
  }
  context.globalAlpha = 1;
}

/** Each name is at its place's upper left, or below any name that is there already. */
export function namePlaces(context: Context, placing: Placing, projection: Projection, { looks }: Setting): void {
  if (placing.scale < LEAST_NAMED_PX) return;
  const taken: Box[] = [];
  context.save();
  context.textAlign = "left";
  context.fillStyle = ink.peek().text;
  context.font = `500 ${placing.scale < 40 ? 10 : 12}px ${FONT}`;
  for (const place of looks.places) {
    const corner = boxesOf(place, placing, projection).reduce((a, b) => ((b.y - a.y || b.x - a.x) < 0 ? b : a));
    if (corner.x > placing.width || corner.y > placing.height || corner.y < -placing.height) continue;
    const text = place.label.replaceAll("_", " ");
    // Above a room is its wall, where the name hides nothing.
    const y = corner.y - LINE_PX > placing.top ? corner.y - 7 : corner.y + 9;
    const box = { x: corner.x + 3, y, width: context.measureText(text).width, height: LINE_PX };
    const overlaps = (other: Box): boolean =>
      Math.abs(other.y - box.y) < LINE_PX && other.x < box.x + box.width && box.x < other.x + other.width;
    while (taken.some(overlaps)) box.y += LINE_PX;
    taken.push(box);
    label(context, text, box.x, box.y);
  }
  context.restore();
}

/** The innermost place that holds a point. */
export function placeAt({ looks }: Setting, point: number[]): Place | undefined {
  const holds = ({ at, length }: Place["runs"][number]): boolean =>
    at.every((value, axis) => (axis === 0 ? point[0]! >= value && point[0]! < value + length : point[axis] === value));
  return looks.places.findLast(({ runs }) => runs.some(holds));
}
