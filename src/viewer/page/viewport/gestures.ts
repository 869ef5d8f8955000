// Dragging pans, a wheel or a pinch zooms, and a press that goes nowhere is a tap.
import type { Painter } from "./painter.js";

const TAP_SLOP_PX = 5;

interface Point {
  x: number;
  y: number;
}

export function listenForGestures(
  canvas: HTMLCanvasElement,
  painter: Painter,
  { tap, hover }: { tap: (at: Point) => void; hover: (at: Point | undefined) => void },
): () => void {
  const [pointers, { camera }, stopping] = [new Map<number, Point>(), painter, new AbortController()];
  const on = <Name extends keyof HTMLElementEventMap>(
    name: Name,
    listen: (event: HTMLElementEventMap[Name]) => void,
  ): void => canvas.addEventListener(name, listen, { signal: stopping.signal, passive: false });
  const pointOf = ({ offsetX: x, offsetY: y }: MouseEvent): Point => ({ x, y });
  const apart = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
  let travelledPx = 0;

  on("pointerdown", (event) => {
    if (event.button !== 0) return;
    travelledPx = pointers.size === 0 ? 0 : Infinity;
    pointers.set(event.pointerId, pointOf(event));
    canvas.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pointOf(event)];
    hover(from || event.pointerType === "touch" ? undefined : to);
    if (!from) return;
    const [, other] = [...pointers].find(([id]) => id !== event.pointerId) ?? [];
    pointers.set(event.pointerId, to);
    travelledPx += apart(from, to);
    if (other) camera.zoomBy(apart(to, other) / Math.max(1, apart(from, other)), painter.placing, other);
    else if (travelledPx > TAP_SLOP_PX) camera.panBy(to.x - from.x, to.y - from.y, painter.placing);
  });
  on("pointerup", (event) => pointers.delete(event.pointerId) && travelledPx <= TAP_SLOP_PX && tap(pointOf(event)));
  on("pointercancel", (event) => pointers.delete(event.pointerId));
  on("pointerleave", (event) => event.pointerType !== "touch" && hover(undefined));
  on("wheel", (event) => {
    event.preventDefault();
    // A trackpad's pinch arrives as a wheel with Ctrl held, in much smaller amounts.
    const rate = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? (event.ctrlKey ? 0.01 : 0.002) : 0.05;
    camera.zoomBy(Math.exp(-event.deltaY * rate), painter.placing, pointOf(event));
  });
  return () => stopping.abort();
}
