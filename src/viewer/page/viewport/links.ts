// Paints a graph's links and its nodes, under all that stands on them.
import { ink } from "../theme.js";
import type { Placing } from "./camera.js";
import type { GraphLayout } from "./graph-layout.js";

/** In cells: how far short of a node an arrow ends, which leaves room for a body, and the length of its head. */
const ARROW_GAP = 0.5;
const ARROW_HEAD = 0.22;

export function paintLinks(
  context: CanvasRenderingContext2D,
  { left, top, scale }: Placing,
  layout: GraphLayout,
): void {
  const { links, arrows } = layout.graph;
  const points = layout.points.map(({ x, y }) => ({ x: left + x * scale, y: top + y * scale }));
  context.beginPath();
  for (const ends of [links, arrows])
    for (let i = 0; i < ends.length; i += 2) {
      const from = points[ends[i]!]!;
      const to = points[ends[i + 1]!]!;
      context.moveTo(from.x, from.y);
      context.lineTo(to.x, to.y);
      if (ends !== arrows) continue;
      const back = Math.atan2(from.y - to.y, from.x - to.x);
      const tip = { x: to.x + Math.cos(back) * ARROW_GAP * scale, y: to.y + Math.sin(back) * ARROW_GAP * scale };
      for (const angle of [back - 0.45, back + 0.45]) {
        context.moveTo(tip.x, tip.y);
        context.lineTo(tip.x + Math.cos(angle) * ARROW_HEAD * scale, tip.y + Math.sin(angle) * ARROW_HEAD * scale);
      }
    }
  context.strokeStyle = context.fillStyle = ink.peek().faint;
  context.lineWidth = Math.max(0.4, Math.min(1.5, scale / 20));
  context.globalAlpha = 0.45;
  context.stroke();
  context.globalAlpha = 1;

  const radius = Math.max(1, Math.min(4, scale / 10));
  // So small a dot is as round as a square, which is far quicker to fill.
  if (radius < 1.5) {
    for (const { x, y } of points) context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    return;
  }
  context.beginPath();
  for (const { x, y } of points) {
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }
  context.fill();
}
