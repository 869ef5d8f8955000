import { signal } from "@preact/signals";
import { amend, route } from "../route.js";
import { isStill } from "../theme.js";

const [MARGIN_PX, TOP_PX, BOTTOM_PX] = [20, 48, 64];
const [LEAST_ZOOM, LARGEST_FITTED_CELL_PX, LARGEST_CELL_PX] = [0.5, 110, 240];
/** Following closes in until a cell is this large, and covers most of the way to its subject in this long. */
const [FOLLOWED_CELL_PX, FOLLOWING_MS] = [34, 260];
const EDGE_ROOM_PX = 130;

export interface Size {
  width: number;
  height: number;
}

/** Where the ground lies on a canvas: its corner in pixels, and the pixels to a cell. */
export interface Placing extends Size {
  left: number;
  top: number;
  scale: number;
  ground: Size;
}

/** Has `paint` measure in cells of the ground, and undoes whatever it sets. */
export function inCells(context: CanvasRenderingContext2D, { left, top, scale }: Placing, paint: () => void): void {
  context.save();
  context.transform(scale, 0, 0, scale, left, top);
  paint();
  context.restore();
}

function stopFollowing(): void {
  if (route.peek().follow !== undefined) amend({ follow: undefined });
}

/** What part of the ground is looked at, in terms that hold for any canvas, so that two viewports can share it. */
export class Camera {
  /** The two axes that are drawn across and down. */
  readonly axes = signal<[across: number, down: number]>([0, 1]);
  /** The middle of the view as shares of the ground, and a multiple of the scale at which all of it fits. */
  #view = { x: 0.5, y: 0.5, zoom: 1 };
  #last: Placing | undefined;
  /** Once someone has zoomed while following, the zoom is theirs. */
  #closesIn = true;

  place({ width, height }: Size, ground: Size): Placing {
    const [{ x, y, zoom }, room] = [this.#view, Math.max(40, height - TOP_PX - BOTTOM_PX)];
    const fitted = Math.min((width - 2 * MARGIN_PX) / ground.width, room / ground.height, LARGEST_FITTED_CELL_PX);
    const scale = Math.max(1e-6, fitted) * zoom;
    const [left, top] = [width / 2 - x * ground.width * scale, TOP_PX + room / 2 - y * ground.height * scale];
    return (this.#last = { width, height, left, top, scale, ground });
  }

  /** Goes part of the way toward a point of the ground, as is due after `elapsedMs`. */
  approach(to: { x: number; y: number }, elapsedMs: number, { scale, ground, width, height }: Placing): void {
    const { x, y, zoom } = this.#view;
    const share = isStill.matches ? 1 : 1 - Math.exp(-elapsedMs / FOLLOWING_MS);
    // It comes to rest within a pixel, or the ground would be painted for ever.
    const eased = (from: number, goal: number, pixel: number): number =>
      Math.abs(goal - from) < pixel ? from : from + (goal - from) * share;
    const closer = this.#closesIn ? Math.max(1, FOLLOWED_CELL_PX / scale) : 1;
    // Near an edge it stops short, to keep the view full of ground, but leaves room there for a bubble.
    const aim = (at: number, extent: number, viewPx: number): number => {
      const least = Math.min(0.5, Math.max(0, viewPx / 2 - EDGE_ROOM_PX) / scale / extent);
      return Math.max(least, Math.min(1 - least, at / extent));
    };
    this.#view = {
      x: eased(x, aim(to.x, ground.width, width), 1 / scale / ground.width),
      y: eased(y, aim(to.y, ground.height, height), 1 / scale / ground.height),
      zoom: eased(zoom, zoom * closer, zoom / Math.max(width, height)),
    };
  }

  /** `subject` is a body's id or "story". With none, the camera stays where it is. */
  follow(subject: string | undefined): void {
    this.#closesIn = true;
    amend({ follow: subject });
  }

  fit(): void {
    stopFollowing();
    this.#view = { x: 0.5, y: 0.5, zoom: 1 };
  }

  panBy(acrossPx: number, downPx: number, placing = this.#last): void {
    if (!placing) return;
    stopFollowing();
    const [{ x, y, zoom }, { scale, ground }] = [this.#view, placing];
    const within = (share: number): number => Math.max(0, Math.min(1, share));
    this.#view = {
      x: within(x - acrossPx / scale / ground.width),
      y: within(y - downPx / scale / ground.height),
      zoom,
    };
  }

  /** Keeps the ground under `anchor`, a point of the canvas, where it is, unless the camera is following. */
  zoomBy(factor: number, placing = this.#last, anchor?: { x: number; y: number }): void {
    if (!placing) return;
    const [{ x, y, zoom }, { left, top, scale, ground }] = [this.#view, placing];
    const by = Math.max(LEAST_ZOOM / zoom, Math.min(factor, LARGEST_CELL_PX / scale));
    this.#view = { x, y, zoom: zoom * by };
    this.#closesIn = route.peek().follow === undefined;
    if (!anchor || !this.#closesIn) return;
    const [across, down] = [anchor.x - left - x * ground.width * scale, anchor.y - top - y * ground.height * scale];
    this.panBy(across * (1 - by), down * (1 - by), { ...placing, scale: scale * by });
  }
}
