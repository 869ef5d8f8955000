import { signal } from "@preact/signals";

const [MARGIN_PX, TOP_PX, BOTTOM_PX] = [20, 48, 64];
const [LEAST_ZOOM, LARGEST_FITTED_CELL_PX, LARGEST_CELL_PX] = [0.5, 110, 240];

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

/** What part of the ground is looked at, in terms that hold for any canvas, so that two viewports can share it. */
export class Camera {
  /** The two axes that are drawn across and down. */
  readonly axes = signal<[across: number, down: number]>([0, 1]);
  /** The middle of the view as shares of the ground, and a multiple of the scale at which all of it fits. */
  #view = { x: 0.5, y: 0.5, zoom: 1 };
  #last: Placing | undefined;

  place({ width, height }: Size, ground: Size): Placing {
    const [{ x, y, zoom }, room] = [this.#view, Math.max(40, height - TOP_PX - BOTTOM_PX)];
    const fitted = Math.min((width - 2 * MARGIN_PX) / ground.width, room / ground.height, LARGEST_FITTED_CELL_PX);
    const scale = Math.max(1e-6, fitted) * zoom;
    const [left, top] = [width / 2 - x * ground.width * scale, TOP_PX + room / 2 - y * ground.height * scale];
    return (this.#last = { width, height, left, top, scale, ground });
  }

  fit(): void {
    this.#view = { x: 0.5, y: 0.5, zoom: 1 };
  }

  panBy(acrossPx: number, downPx: number, placing = this.#last): void {
    if (!placing) return;
    const [{ x, y, zoom }, { scale, ground }] = [this.#view, placing];
    const within = (share: number): number => Math.max(0, Math.min(1, share));
    this.#view = {
      x: within(x - acrossPx / scale / ground.width),
      y: within(y - downPx / scale / ground.height),
      zoom,
    };
  }

  /** Keeps the ground under `anchor`, a point of the canvas, where it is. */
  zoomBy(factor: number, placing = this.#last, anchor?: { x: number; y: number }): void {
    if (!placing) return;
    const [{ x, y, zoom }, { left, top, scale, ground }] = [this.#view, placing];
    const by = Math.max(LEAST_ZOOM / zoom, Math.min(factor, LARGEST_CELL_PX / scale));
    this.#view = { x, y, zoom: zoom * by };
    if (!anchor) return;
    const [across, down] = [anchor.x - left - x * ground.width * scale, anchor.y - top - y * ground.height * scale];
    this.panBy(across * (1 - by), down * (1 - by), { ...placing, scale: scale * by });
  }
}
