// Paints the arrows that a panel asks for between bodies.
import type { Pane } from "../pane.js";
import { ink } from "../theme.js";
import type { Placing } from "./camera.js";
import type { Mover } from "./crowd.js";
import { type Box, boxAround, isClear, paintPill, pillSize } from "./labels.js";

const [HEAD_PX, LEAST_BOW_PX] = [9, 16];
/** An arrow bows to its left by this share of its length, so that one coming back does not hide it. */
const BOW = 0.18;

export type Arrow = Pane["arrows"]["value"][number];

interface Point {
  x: number;
  y: number;
}

function toward(from: Point, to: Point, px: number): Point {
  const share = px / Math.hypot(to.x - from.x, to.y - from.y);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** Gives the middle of the curve. */
function paintArrow(context: CanvasRenderingContext2D, from: Point, to: Point, gap: number, isFaint: boolean): Point {
  const way = Math.atan2(to.y - from.y, to.x - from.x);
  const bow = Math.max(LEAST_BOW_PX + gap, BOW * Math.hypot(to.x - from.x, to.y - from.y));
  const bend = { x: (from.x + to.x) / 2 + bow * Math.sin(way), y: (from.y + to.y) / 2 - bow * Math.cos(way) };
  const [start, tip] = [toward(from, bend, gap), toward(to, bend, gap)];
  const [shaft, head, back] = [new Path2D(), new Path2D(), Math.atan2(bend.y - tip.y, bend.x - tip.x)];
  shaft.moveTo(start.x, start.y);
  shaft.quadraticCurveTo(bend.x, bend.y, tip.x, tip.y);
  for (const angle of [back - 0.45, back + 0.45]) {
    head.moveTo(tip.x, tip.y);
    head.lineTo(tip.x + Math.cos(angle) * HEAD_PX, tip.y + Math.sin(angle) * HEAD_PX);
  }
  const width = isFaint ? 1.5 : 2.5;
  // A pale edge sets it off from any ground.
  for (const [strokeStyle, lineWidth] of [
    [`${ink.peek().card}b0`, width + 2],
    [ink.peek().accent, width],
  ]) {
    Object.assign(context, { strokeStyle, lineWidth });
    context.setLineDash(isFaint ? [4, 6] : []);
    context.stroke(shaft);
    context.setLineDash([]);
    context.stroke(head);
  }
  return { x: (start.x + tip.x) / 4 + bend.x / 2, y: (start.y + tip.y) / 4 + bend.y / 2 };
}

/** Gives where their labels are. One that would hide its arrow or another label is left out. Bold ones go first. */
export function paintArrows(
  context: CanvasRenderingContext2D,
  { left, top, scale }: Placing,
  arrows: Arrow[],
  movers: Map<number, Mover>,
  radius: number,
): Box[] {
  const taken: Box[] = [];
  const onCanvas = ({ x, y }: Point): Point => ({ x: left + x * scale, y: top + y * scale });
  context.save();
  context.lineCap = "round";
  const labels = arrows
    .toSorted((a, b) => Number(b.isFaint) - Number(a.isFaint))
    .flatMap(({ from, to, label, isFaint }) => {
      const [teller, told] = [movers.get(from), movers.get(to)];
      if (!teller || !told) return [];
      const lengthPx = scale * Math.hypot(told.x - teller.x, told.y - teller.y);
      return { label, lengthPx, ...paintArrow(context, onCanvas(teller), onCanvas(told), radius + 3, isFaint) };
    });
  for (const { label, lengthPx, x, y } of labels.toReversed()) {
    const { width, height } = pillSize(context, label, 10);
    const box = boxAround(x, y, width, height);
    if (!label || width > lengthPx || !isClear(box, taken)) continue;
    taken.push(box);
    paintPill(context, label, box, ink.peek().accent, ink.peek().ground);
  }
  context.restore();
  return taken;
}
