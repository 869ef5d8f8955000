// Paints someone as a small person, dressed in their colour.
import { mixed } from "../colours.js";
import { ink } from "../theme.js";
import type { Mover } from "./crowd.js";
import { chanceOf } from "./scenery.js";

const SKINS = ["#f6d3b3", "#eab98f", "#c98f63", "#9a6642"];
const HAIRS = ["#2f2622", "#5d3a22", "#a4552b", "#d8b25c", "#b9b6b3", "#3a2c26"];
const OUTLINE = "#231c1acc";
/** In radii, from the spot where someone stands. */
export const [FIGURE_TOP, FIGURE_BOTTOM, FIGURE_SIDE] = [1.65, 1, 0.8];
const STRIDES_PER_CELL = 1;

type Context = CanvasRenderingContext2D;

const pick = (colours: string[], seed: number): string => colours[Math.floor(chanceOf(seed) * colours.length)]!;

function oval(context: Context, colour: string, x: number, y: number, across: number, down = across): void {
  context.beginPath();
  context.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  context.fillStyle = colour;
  context.fill();
}

function cloth(context: Context, colour: string, x: number, y: number, width: number, height: number): void {
  context.beginPath();
  context.roundRect(x, y, width, height, [0.5, 0.5, 0.2, 0.2]);
  context.fillStyle = colour;
  context.stroke();
  context.fill();
}

/** Seen from behind, a head is all hair. */
function head(context: Context, { id }: Mover, y: number, east: number, isAway: boolean, eyeHeight: number): void {
  oval(context, OUTLINE, 0, y, 0.69);
  oval(context, pick(HAIRS, 2 * id), 0, y, 0.63);
  if (isAway) return;
  oval(context, pick(SKINS, 2 * id + 1), 0.14 * east, y + 0.17, 0.52 - 0.05 * Math.abs(east), 0.45);
  for (const side of [-1, 1]) oval(context, OUTLINE, 0.25 * east + 0.2 * side, y + 0.16, 0.08, eyeHeight);
}

export function paintFigure(context: Context, x: number, y: number, radius: number, mover: Mover): void {
  const { colour, heading, isMoving, doing } = mover;
  context.save();
  context.translate(x, y);
  context.scale(radius, radius);
  [context.strokeStyle, context.lineWidth] = [OUTLINE, 0.13];
  if (doing?.sort === "asleep") {
    head(context, mover, -0.5, 0, false, 0.03);
    cloth(context, colour, -0.78, -0.05, 1.56, 1.1);
  } else {
    const swing = isMoving ? Math.sin((mover.x + mover.y) * 2 * Math.PI * STRIDES_PER_CELL) : 0;
    oval(context, ink.peek().shadow, 0, 0.88, 0.8, 0.28);
    for (const side of [-1, 1]) oval(context, "#37302e", 0.27 * side, 0.76 + 0.16 * side * swing, 0.21, 0.24);
    context.translate(0, -0.08 * Math.abs(swing));
    for (const side of [-1, 1])
      oval(context, mixed(colour, "#000000", 0.25), 0.64 * side, 0.15 - 0.15 * side * swing, 0.18, 0.34);
    cloth(context, colour, -0.58, -0.45, 1.16, 1.15);
    head(context, mover, -0.95, Math.cos(heading), Math.sin(heading) < -0.8, 0.1);
  }
  context.restore();
}
