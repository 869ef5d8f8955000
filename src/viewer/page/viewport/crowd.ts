// The bodies in a viewport, gliding from where the last picture had them to where the next one does.
import type { Picture, Setting } from "../protocol.js";
import { bodyColour, isColour } from "../colours.js";
import { isStill } from "../theme.js";
import type { Projection, Spot } from "./projection.js";

const [SHORTEST_GLIDE_MS, LONGEST_GLIDE_MS] = [40, 420];
/** A glide a little longer than the wait for the next picture never stalls. */
const SLACK = 1.15;
/** A picture further on than this is a leap in time, not motion. */
const MOST_GLIDING_TICKS = 60;
const MOST_IN_A_RING = 6;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

export type Doing = NonNullable<Picture["scene"]["bodies"]["doing"]>[number];

export interface Mover extends Spot {
  id: number;
  kind: number;
  name: string;
  colour: string;
  isTinted?: boolean;
  /** In radians, clockwise from east. */
  heading: number;
  isMoving: boolean;
  doing: Doing | undefined;
  /** Where it is, before making room for others there. */
  home: Spot;
  /** Its index in the picture. */
  index: number;
  from: Spot;
  to: Spot;
  startedMs: number;
  glideMs: number;
}

/**
 * Bodies on one cell stand in a ring on it, or in a spiral if they are many, so that each can be seen and picked.
 * `spread` is how many cells wide a body is drawn.
 */
function fannedOut(homes: Spot[], spread: number): Spot[] {
  const [cells, spots] = [new Map<number, number[]>(), [...homes]];
  for (const [index, { x, y }] of homes.entries()) {
    const key = y * 2 ** 26 + x;
    if (!cells.get(key)?.push(index)) cells.set(key, [index]);
  }
  for (const together of cells.values()) {
    const count = together.length;
    if (count === 1) continue;
    const shrunk = Math.max(0.55, 0.96 - 0.05 * count);
    for (const [i, index] of together.entries()) {
      const [angle, reach] =
        count <= MOST_IN_A_RING
          ? [Math.PI * (1.05 + (2 * i) / count), 0.2 + 0.04 * count]
          : [GOLDEN_ANGLE * i, 0.6 * Math.sqrt((i + 0.5) / count)];
      const { x, y, size } = homes[index]!;
      const away = reach * size * spread;
      spots[index] = { x: x + away * Math.cos(angle), y: y + away * Math.sin(angle), size: size * shrunk };
    }
  }
  return spots;
}

/** The short way round, where the ground wraps. */
function face(mover: Mover, to: Spot, from: Spot, { looks, ground }: Projection): void {
  const gap = (by: number, extent: number): number => (looks.wraps ? by - extent * Math.round(by / extent) : by);
  mover.heading = Math.atan2(gap(to.y - from.y, ground.height), gap(to.x - from.x, ground.width));
}

export class Crowd {
  movers = new Map<number, Mover>();
  #tick = -Infinity;
  #settledMs = 0;
  #layout: Projection["layout"];

  takeIn(
    { scene: { tick, bodies } }: Picture,
    setting: Setting,
    projection: Projection,
    spread: number,
    nowMs: number,
  ): void {
    const glides = !isStill.matches && tick >= this.#tick - 1 && tick - this.#tick <= MOST_GLIDING_TICKS;
    const homes = bodies.ids.map((_, index) => projection.spotOf(bodies.at, index * projection.axisCount));
    const spots = projection.isGrid || projection.layout ? fannedOut(homes, spread) : homes;
    // Links are drawn where they now are, so bodies that glided after them would come loose.
    const hasNewLayout = projection.layout !== this.#layout;
    this.#layout = projection.layout;
    const movers = new Map<number, Mover>();
    const tints = new Map(
      bodies.tints
        ?.filter(({ colour }) => isColour(colour))
        .flatMap(({ ids, colour }) => ids.map((id) => [id, colour] as const)),
    );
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
          heading: Math.PI / 2,
          isMoving: false,
          doing: undefined,
          home: homes[index]!,
          index,
          from: to,
          to,
          startedMs: 0,
          glideMs: 0,
        };
        [mover.index, mover.name, mover.doing] = [index, name, undefined];
        mover.colour = tints.get(id) ?? bodyColour(setting, kind, id, name !== "");
        mover.isTinted = tints.has(id);
        if (to.x !== mover.to.x || to.y !== mover.to.y || to.size !== mover.to.size)
          this.#send(mover, to, projection, nowMs, glides && !hasNewLayout);
        const home = homes[index]!;
        // To make room for another is not to turn.
        if (home.x !== mover.home.x || home.y !== mover.home.y) face(mover, home, mover.home, projection);
        mover.home = home;
        movers.set(id, mover);
      }
    }
    for (const doing of bodies.doing ?? []) {
      const [mover, other] = [movers.get(doing.body), movers.get(doing.toward ?? 0)];
      if (mover) mover.doing = doing;
      if (mover && other) face(mover, other.to, mover.to, projection);
    }
    [this.movers, this.#tick] = [movers, tick];
  }

  /** Puts everyone where they are by now, and says whether any is still on the way. */
  advance(nowMs: number, { looks, ground }: Projection): boolean {
    for (const mover of this.movers.values()) {
      const { from, to, startedMs, glideMs } = mover;
      const share = glideMs === 0 ? 1 : Math.max(0, Math.min(1, (nowMs - startedMs) / glideMs));
      mover.isMoving = share < 1;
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
    Object.assign(mover, { from, to, startedMs: nowMs });
    this.#settledMs = Math.max(this.#settledMs, nowMs + mover.glideMs);
  }
}
