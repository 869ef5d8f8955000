import { boxOf } from "./bodies.js";
import type { Placing } from "./camera.js";
import type { Mover } from "./crowd.js";
import { type Box, overlap } from "./labels.js";

const [EDGE_PX, GAP_PX, TAIL_PX, TAIL_INSET_PX, CEILING_PX] = [8, 4, 9, 17, 44];
/** For each square pixel: what it costs a bubble to be out of view, or to cover you, a speaker or anyone else. */
const WEIGHTS = { outside: 8, you: 1000, speaker: 12, bystander: 4 };
/** Keeps a bubble from hopping about. */
const LOYALTY = 250;
/** The share of a bubble that newer ones may cover before it gives way. The story still has its words. */
const MOST_COVERED = 0.05;
/** Older bubbles give way too, once there are so many, or they take this share of the map. */
const [MOST_SHOWN, MOST_OF_THE_MAP] = [3, 0.08];

/** The places round a speaker, best first. `tail` is how far along its side the bubble points from. */
function placesRound(speaker: Box, width: number, height: number) {
  const [x, y] = [speaker.x + speaker.width / 2, speaker.y + speaker.height / 2];
  const [across, down] = [speaker.width / 2 + TAIL_PX, speaker.height / 2 + TAIL_PX];
  const tailsAlong = (side: number): number[] => [side / 2, side - TAIL_INSET_PX, TAIL_INSET_PX];
  const level = (side: string, top: number) => tailsAlong(width).map((tail) => ({ side, tail, x: x - tail, y: top }));
  const beside = (side: string, left: number) =>
    tailsAlong(height).map((tail) => ({ side, tail, x: left, y: y - tail }));
  return [
    ...level("above", y - down - height),
    ...beside("right", x + across),
    ...beside("left", x - across - width),
    ...level("below", y + down),
  ].map((place, index) => ({ ...place, index, width, height }));
}

/**
 * Puts each bubble, newest first, by its speaker: overhead if it can be, and else wherever it covers least.
 * Gives those that are shown, by speaker.
 */
export function placeBubbles(
  layer: HTMLElement,
  movers: Map<number, Mover>,
  placing: Placing,
  radius: number,
  you: number | undefined,
): Map<number, Box> {
  const { left, top, scale } = placing;
  const viewport = {
    x: EDGE_PX,
    y: CEILING_PX,
    width: placing.width - 2 * EDGE_PX,
    height: placing.height - CEILING_PX,
  };
  // Sizes are all read before any style is written, so that the browser lays the page out once.
  const bubbles = [...(layer.children as HTMLCollectionOf<HTMLElement>)].map((element) => ({
    element,
    by: Number(element.dataset["body"]),
    width: element.offsetWidth,
    height: element.offsetHeight,
  }));
  if (bubbles.length === 0) return new Map();
  const bodies = new Map<number, Box & { weight: number }>();
  for (const { id, name, x, y } of movers.values()) {
    const role = id === you ? "you" : bubbles.some(({ by }) => by === id) ? "speaker" : name && "bystander";
    if (role) bodies.set(id, { ...boxOf(left + x * scale, top + y * scale, radius), weight: WEIGHTS[role] });
  }
  const [shown, yours] = [new Map<number, Box>(), bodies.get(you ?? 0)];
  let room = MOST_OF_THE_MAP * placing.width * placing.height;
  for (const { element, by, width, height } of bubbles) {
    const [{ dataset, style }, speaker] = [element, bodies.get(by)];
    const covered = (box: Box): number =>
      [...shown.values()].reduce((sum, other) => sum + overlap(box, other, GAP_PX), 0);
    const costOf = (box: Box & { index: number }): number =>
      WEIGHTS.outside * (width * height - overlap(box, viewport)) +
      [...bodies.values()].reduce((sum, body) => sum + body.weight * overlap(box, body), box.index) +
      WEIGHTS.speaker * covered(box) -
      (dataset["place"] === String(box.index) ? LOYALTY : 0);
    const hasRoom = shown.size === 0 || (shown.size < MOST_SHOWN && width * height <= room);
    const places =
      hasRoom && speaker && overlap(speaker, { ...placing, x: 0, y: 0 }) > 0 ? placesRound(speaker, width, height) : [];
    const [place] = places.map((each) => ({ ...each, cost: costOf(each) })).sort((a, b) => a.cost - b.cost);
    const isShown = place && covered(place) <= MOST_COVERED * width * height && !(yours && overlap(place, yours) > 0);
    style.visibility = isShown ? "visible" : "hidden";
    if (!isShown) continue;
    shown.set(by, place);
    room -= width * height;
    [dataset["side"], dataset["place"]] = [place.side, String(place.index)];
    style.zIndex = String(bubbles.length - shown.size);
    style.translate = `${Math.round(place.x)}px ${Math.round(place.y)}px`;
    style.setProperty("--tail", `${place.tail}px`);
  }
  return shown;
}
