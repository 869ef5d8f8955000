// The light of the hour. It falls on the ground only, so that bodies and words can be read by night.
import { isDark, isStill } from "../theme.js";
import { inCells, type Placing } from "./camera.js";
import { CORNER_PX } from "./ground.js";
import type { Scenery } from "./scenery.js";

/** How much red, green and blue gets through, out of 255. */
export type Tint = number[];

const DAY = [255, 255, 255];
const NIGHT = [104, 118, 172];
const HOURS: [hour: number, tint: Tint][] = [
  [0, NIGHT],
  [4.5, NIGHT],
  [6, [236, 200, 196]],
  [8, DAY],
  [17, DAY],
  [18.75, [250, 230, 212]],
  [20, [160, 140, 186]],
  [21.5, NIGHT],
  [24, NIGHT],
];
const LAMPLIGHT = "#ffb9482e";
/** Lamps are lit when less green than this gets through. */
const DUSK = 205;
/** How far the light goes toward the hour's at each change, so that a day of a few ticks does not flicker. */
const EASING = 0.35;

const between = (from: Tint, to: Tint, share: number): Tint =>
  from.map((value, i) => Math.round(value + (to[i]! - value) * share));

function tintAt(hour: number): Tint {
  const next = HOURS.findIndex(([from]) => from > hour);
  const [[start, from], [end, to]] = [HOURS[next - 1]!, HOURS[next]!];
  return between(from, to, (hour - start) / (end - start));
}

/** The next tint on the way from `last` to that of the hour. A world with no clock is always in daylight. */
export function tintToward(hour: number | undefined, last: Tint | undefined): Tint {
  const tint = hour === undefined ? DAY : tintAt(hour);
  const isNear = !last || last.every((value, i) => Math.abs(value - tint[i]!) < 4);
  return isNear || isStill.matches ? tint : between(last, tint, EASING);
}

export const isDusk = (tint: Tint): boolean => tint[1]! < DUSK;

/** Shades all the ground but the rooms that are `lit`. */
export function paintLight(
  context: CanvasRenderingContext2D,
  placing: Placing,
  tint: Tint,
  scenery: Scenery | undefined,
  lit: number[],
): void {
  if (String(tint) === String(DAY)) return;
  const [lamps, shade] = [new Path2D(), new Path2D()];
  for (const room of lit) lamps.addPath(scenery!.roomShape(room));
  shade.roundRect(0, 0, placing.ground.width, placing.ground.height, CORNER_PX / placing.scale);
  shade.addPath(lamps);
  inCells(context, placing, () => {
    context.fillStyle = LAMPLIGHT;
    context.fill(lamps);
    context.globalCompositeOperation = "multiply";
    // The dark theme has little light to lose.
    context.fillStyle = `rgb(${between(DAY, tint, isDark.peek() ? 0.7 : 1).join(" ")})`;
    context.fill(shade, "evenodd");
  });
}
