// Words on the map, and the room that they take.
import { FONT, ink } from "../theme.js";

const PILL_PADDING_PX = 4;

type Context = CanvasRenderingContext2D;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const boxAround = (x: number, y: number, width: number, height = width): Box => ({
  x: x - width / 2,
  y: y - height / 2,
  width,
  height,
});

/** The area that two boxes share, if each must keep `gap` from the other. */
export const overlap = (a: Box, b: Box, gap = 0): number =>
  Math.max(0, Math.min(a.x + a.width, b.x + b.width) + gap - Math.max(a.x, b.x)) *
  Math.max(0, Math.min(a.y + a.height, b.y + b.height) + gap - Math.max(a.y, b.y));

export const isClear = (box: Box, taken: Box[]): boolean => taken.every((other) => overlap(box, other) === 0);

/** Sets the font, and gives the size of the pill that would hold a text. */
export function pillSize(context: Context, text: string, fontPx: number): { width: number; height: number } {
  context.font = `550 ${fontPx}px ${FONT}`;
  return { width: context.measureText(text).width + 2 * PILL_PADDING_PX, height: fontPx + PILL_PADDING_PX };
}

export function paintPill(
  context: Context,
  text: string,
  box: Box,
  back = ink.peek().card,
  fore = ink.peek().text,
): void {
  context.beginPath();
  context.roundRect(box.x, box.y, box.width, box.height, 4);
  context.fillStyle = back;
  context.fill();
  context.fillStyle = fore;
  context.fillText(text, box.x + box.width / 2, box.y + box.height / 2 + 0.5);
}
