// The bodies in a viewport, gliding from where the last picture had them to where the next one does.
import type { Picture, Setting } from "../protocol.js";
import { bodyColour } from "../colours.js";
import { isStill } from "../theme.js";
import type { Projection, Spot } from "./projection.js";

const [SHORTEST_GLIDE_MS, LONGEST_GLIDE_MS] = [40, 420];
/** A glide a little longer than the wait for the next picture never stalls. */
const SLACK = 1.15;
/** A picture further on than this is a leap in time, not motion. */
const MOST_GLIDING_TICKS = 60;
const MOST_FANNED = 7;

export interface Mover extends Spot {
  id: number;
  kind: number;
  name: string;
  colour: string;
  heading: number;
  /** Its index in the picture. */
  index: number;
  from: Spot;
  to: Spot;
  startedMs: number;
  glideMs: number;
}

/** Bodies on one cell stand in a ring on it, so that each can be seen and picked. */
function fanOut(spots: Spot[]): void {
  const cells = new Map<number, Spot[]>();
  for (const spot of spots) {
    const key = spot.y * 2 ** 26 + spot.x;
    if (!cells.get(key)?.push(spot)) cells.set(key, [spot]);
  }
  for (const together of cells.values()) {
    if (together.length === 1) continue;
    const count = Math.min(MOST_FANNED, together.length);
    for (const [i, spot] of together.entries()) {
      const [angle, reach] = [Math.PI * (1.15 + (2 * i) / count), (count > 3 ? 0.3 : 0.25) * spot.size];
      [spot.x, spot.y] = [spot.x + reach * Math.cos(angle), spot.y + reach * Math.sin(angle)];
      spot.size *= count > 3 ? 0.6 : 0.76;
    }
  }
}

export class Crowd {
  movers = new Map<number, Mover>();
  #tick = -Infinity;
  #settledMs = 0;
  #layout: Projection["layout"];

  takeIn({ scene: { tick, bodies } }: Picture, setting: Setting, projection: Projection, nowMs: number): void {
    const glides = !isStill.matches && tick >= this.#tick - 1 && tick - this.#tick <= MOST_GLIDING_TICKS;
    const spots = bodies.ids.map((_, index) => projection.spotOf(bodies.at, index * projection.axisCount));
    if (projection.isGrid || projection.layout) fanOut(spots);
    // Links are drawn where they now are, so bodies that glided after them would come loose.
    const hasNewLayout = projection.layout !== this.#layout;
    this.#layout = projection.layout;
    const movers = new Map<number, Mover>();
    let index = 0;
    for (const [kind, count] of bodies.counts.entries()) {
      for (const end = index + count; index < end; index++) {
        const [id, name, to] = [bodies.ids[index]!, bodies.names[index] ?? "", spots[index]!];
        const mover = this.movers.get(id) ?? {
          ...to,
          id,
          kind,
          name,
          colour: "",
          heading: 0,
          index,
          from: to,
          to,
          startedMs: 0,
          glideMs: 0,
        };
        [mover.index, mover.name] = [index, name];
        mover.colour = bodyColour(setting, kind, id, name !== "");
        if (to.x !== mover.to.x || to.y !== mover.to.y || to.size !== mover.to.size)
          this.#send(mover, to, projection, nowMs, glides && !hasNewLayout);
        movers.set(id, mover);
      }
    }
    [this.movers, this.#tick] = [movers, tick];
  }

  /** Puts everyone where they are by now, and says whether any is still on the way. */
  advance(nowMs: number, { looks, ground }: Projection): boolean {
    for (const mover of this.movers.values()) {
      const { from, to, startedMs, glideMs } = mover;
      const share = glideMs === 0 ? 1 : Math.max(0, Math.min(1, (nowMs - startedMs) / glideMs));
      mover.x = from.x + (to.x - from.x) * share;
      mover.y = from.y + (to.y - from.y) * share;
      mover.size = from.size + (to.size - from.size) * share;
      if (looks.wraps)
        [mover.x, mover.y] = [(mover.x + ground.width) % ground.width, (mover.y + ground.height) % ground.height];
    }
    return nowMs < this.#settledMs;
  }

  nearest(x: number, y: number, within: number): Mover | undefined {
    let [found, least]: [Mover | undefined, number] = [undefined, within];
    for (const mover of this.movers.values()) {
      const distance = Math.hypot(mover.x - x, mover.y - y);
      if (distance <= least) [found, least] = [mover, distance];
    }
    return found;
  }

  /** A move takes as long as the wait since the body's last, so the quick flow and the slow stroll. */
  #send(mover: Mover, to: Spot, { looks, ground }: Projection, nowMs: number, glides: boolean): void {
    const from = { x: mover.x, y: mover.y, size: mover.size };
    if (looks.wraps) {
      from.x += ground.width * Math.round((to.x - from.x) / ground.width);
      from.y += ground.height * Math.round((to.y - from.y) / ground.height);
    }
    const waitedMs = SLACK * (nowMs - mover.startedMs);
    const usualMs = mover.glideMs > 0 && waitedMs < LONGEST_GLIDE_MS ? (waitedMs + mover.glideMs) / 2 : waitedMs;
    mover.glideMs = glides ? Math.max(SHORTEST_GLIDE_MS, Math.min(LONGEST_GLIDE_MS, usualMs)) : 0;
    Object.assign(mover, { from, to, startedMs: nowMs, heading: Math.atan2(to.y - from.y, to.x - from.x) });
    this.#settledMs = Math.max(this.#settledMs, nowMs + mover.glideMs);
  }
}
