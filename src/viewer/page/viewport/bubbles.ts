import type { Placing } from "./camera.js";
import type { Mover } from "./crowd.js";

const [EDGE_PX, GAP_PX, TAIL_PX, TAIL_INSET_PX, CEILING_PX] = [8, 4, 10, 17, 44];
/** In square pixels of overlap: what covering a speaker costs, and what keeps a bubble from hopping about. */
const [SPEAKER_WEIGHT, LOYALTY] = [6, 250];
/** The share of a bubble that newer ones may cover before it gives way. The story still has its words. */
const MOST_COVERED = 0.12;

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const overlap = (a: Box, b: Box): number =>
  Math.max(0, Math.min(a.x + a.width, b.x + b.width) + GAP_PX - Math.max(a.x, b.x)) *
  Math.max(0, Math.min(a.y + a.height, b.y + b.height) + GAP_PX - Math.max(a.y, b.y));

/** The places round a speaker, best first. `tail` is how far along its side the bubble points from. */
function placesRound(x: number, y: number, reach: number, width: number, height: number) {
  const tailsAlong = (side: number): number[] => [side / 2, side - TAIL_INSET_PX, TAIL_INSET_PX];
  const level = (side: string, top: number) => tailsAlong(width).map((tail) => ({ side, tail, x: x - tail, y: top }));
  const beside = (side: string, left: number) =>
    tailsAlong(height).map((tail) => ({ side, tail, x: left, y: y - tail }));
  return [
    ...level("above", y - reach - height),
    ...beside("right", x + reach),
    ...beside("left", x - reach - width),
    ...level("below", y + reach),
  ].map((place, index) => ({ ...place, index, width, height }));
}

/** Puts each bubble, newest first, by its speaker: overhead if it can be, and else wherever it covers least. */
export function placeBubbles(layer: HTMLElement, movers: Map<number, Mover>, placing: Placing, radius: number): void {
  const { left, top, scale } = placing;
  const viewport = {
    x: EDGE_PX,
    y: CEILING_PX,
    width: placing.width - 2 * EDGE_PX,
    height: placing.height - CEILING_PX,
  };
  // Sizes are all read before any style is written, so that the browser lays the page out once.
  const bubbles = [...(layer.children as HTMLCollectionOf<HTMLElement>)].map((element) => {
    const mover = movers.get(Number(element.dataset["body"]));
    const [x, y] = mover ? [left + mover.x * scale, top + mover.y * scale] : [-1, -1];
    return { element, x, y, width: element.offsetWidth, height: element.offsetHeight };
  });
  const speakers = bubbles.map(({ x, y }) => ({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius }));
  const taken: Box[] = [];
  for (const { element, x, y, width, height } of bubbles) {
    const { dataset, style } = element;
    const costOf = (box: Box & { index: number }): number =>
      4 * ((width + GAP_PX) * (height + GAP_PX) - overlap(box, viewport)) +
      SPEAKER_WEIGHT * speakers.reduce((sum, other) => sum + overlap(box, other), 0) +
      taken.reduce((sum, other) => sum + overlap(box, other), box.index) -
      (dataset["place"] === String(box.index) ? LOYALTY : 0);
    const place = placesRound(x, y, radius + TAIL_PX, width, height).reduce((a, b) => (costOf(b) < costOf(a) ? b : a));
    const covered = taken.reduce((sum, other) => sum + overlap(place, other), 0) / (width * height);
    const isShown = x >= 0 && y >= 0 && x <= placing.width && y <= placing.height && covered <= MOST_COVERED;
    if (isShown) taken.push(place);
    [dataset["side"], dataset["place"]] = [place.side, String(place.index)];
    style.visibility = isShown ? "visible" : "hidden";
    style.zIndex = String(bubbles.length - taken.length);
    style.translate = `${Math.round(place.x)}px ${Math.round(place.y)}px`;
    style.setProperty("--tail", `${place.tail}px`);
  }
}
