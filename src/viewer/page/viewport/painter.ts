import type { Pane } from "../pane.js";
import { route, wholeOf } from "../route.js";
import { ink } from "../theme.js";
import { paintBodies, radiusAt } from "./bodies.js";
import { placeBubbles } from "./bubbles.js";
import type { Camera, Placing, Size } from "./camera.js";
import { Crowd, type Mover } from "./crowd.js";
import { GraphLayout } from "./graph-layout.js";
import { paintGround } from "./ground.js";
import { paintLinks } from "./links.js";
import { namePlaces, paintPlaces } from "./places.js";
import { Projection } from "./projection.js";
import { paintThings, thingsIn } from "./things.js";

const LEAST_REACH_PX = 12;
/** The ground costs far more to paint than the bodies, and no one can follow it at their pace. */
const FIELD_REST_MS = 150;

const differs = (a: unknown[], b: unknown[]): boolean => a.some((value, i) => value !== b[i]);

function cleared(canvas: HTMLCanvasElement, { width, height }: Size): CanvasRenderingContext2D {
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const context = canvas.getContext("2d")!;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return Object.assign(context, { textAlign: "center", textBaseline: "middle" });
}

/** Keeps a viewport's two canvases up to date. Each is painted only when something on it has changed. */
export class Painter {
  readonly crowd = new Crowd();
  placing: Placing | undefined;
  projection: Projection | undefined;
  hiddenFields = new Set<string>();
  #size: Size = { width: 0, height: 0 };
  #seen: Record<"picture" | "graph" | "ground" | "bodies", unknown[]> = {
    picture: [],
    graph: [],
    ground: [],
    bodies: [],
  };
  /** What lies on the ground, as text, since most pictures leave it as it was. */
  #things = "";
  #fields: { picture?: unknown; text?: string; atMs: number } = { atMs: -Infinity };
  #isMoving = false;
  #layout: GraphLayout | undefined;

  constructor(
    readonly pane: Pane,
    readonly camera: Camera,
  ) {}

  /** Paints until the returned function is called. */
  start(ground: HTMLCanvasElement, bodies: HTMLCanvasElement, bubbles: HTMLElement): () => void {
    const resizing = new ResizeObserver(([entry]) => (this.#size = entry!.contentRect));
    resizing.observe(bodies);
    const paint = (nowMs: number): void => {
      request = requestAnimationFrame(paint);
      if (this.#size.width > 0) this.#paint(ground, bodies, bubbles, nowMs);
    };
    let request = requestAnimationFrame(paint);
    return () => (cancelAnimationFrame(request), resizing.disconnect());
  }

  /** The place on the ground that is under a point of the canvas, and the body there if there is one. */
  under(canvasX: number, canvasY: number): { x: number; y: number; mover: Mover | undefined } | undefined {
    if (!this.placing) return undefined;
    const { left, top, scale } = this.placing;
    const [x, y] = [(canvasX - left) / scale, (canvasY - top) / scale];
    const reach = Math.max(LEAST_REACH_PX, radiusAt(scale, this.pane.setting.peek()!));
    return { x, y, mover: this.crowd.nearest(x, y, reach / scale) };
  }

  /** Where a body truly is, on every axis. */
  pointOf(body: number | undefined): number[] | undefined {
    const [index, count] = [this.crowd.movers.get(body ?? 0)?.index, this.projection?.axisCount ?? 0];
    return index === undefined
      ? undefined
      : this.pane.picture.peek()?.scene.bodies.at.slice(index * count, (index + 1) * count);
  }

  #hasChanged(part: "picture" | "graph" | "ground" | "bodies", causes: unknown[]): boolean {
    const hasChanged = differs(causes, this.#seen[part]);
    this.#seen[part] = causes;
    return hasChanged;
  }

  #paint(ground: HTMLCanvasElement, bodies: HTMLCanvasElement, bubbles: HTMLElement, nowMs: number): void {
    const [setting, picture, axes] = [this.pane.setting.peek()!, this.pane.picture.peek()!, this.camera.axes.peek()];
    if (this.#hasChanged("picture", [setting, picture, axes])) {
      const { graph } = picture.scene;
      if (this.#hasChanged("graph", [JSON.stringify(graph)]))
        this.#layout = graph && new GraphLayout(graph, this.#layout);
      this.projection = new Projection(setting.looks, axes, this.#layout);
      this.crowd.takeIn(picture, setting, this.projection, nowMs);
      this.#things = JSON.stringify([thingsIn(picture), picture.scene.terrain]);
    }
    if (nowMs >= this.#fields.atMs + FIELD_REST_MS && this.#fields.picture !== picture)
      this.#fields = { picture, text: JSON.stringify(picture.scene.fields), atMs: nowMs };
    const [projection, { live, isPresent }] = [this.projection!, this.pane.frame.peek()!];
    const placing = (this.placing = this.camera.place(this.#size, projection.ground));
    const view = [
      setting,
      axes,
      this.#layout,
      this.#size,
      placing.left,
      placing.top,
      placing.scale,
      ink.peek(),
      devicePixelRatio,
      document.fonts.status,
    ];

    if (this.#hasChanged("ground", [this.#things, this.#fields.text, this.hiddenFields, ...view])) {
      const context = cleared(ground, placing);
      paintGround(context, placing, setting, picture, this.hiddenFields);
      if (this.#layout) paintLinks(context, placing, this.#layout);
      paintPlaces(context, placing, projection, setting);
      paintThings(context, placing, projection, setting, thingsIn(picture));
      namePlaces(context, placing, projection, setting);
    }

    const [chosen, heading] = [wholeOf(route.peek().body), isPresent ? live?.heading : undefined];
    if (this.#hasChanged("bodies", [picture, chosen, live?.you, String(heading), ...view]) || this.#isMoving) {
      this.#isMoving = this.crowd.advance(nowMs, projection);
      const goal = Array.isArray(heading) ? projection.spotOf(heading) : undefined;
      paintBodies(cleared(bodies, placing), placing, setting, this.crowd.movers, {
        chosen,
        you: live?.you,
        goal,
        speakers: picture.speech.map(({ by }) => by),
      });
    }
    placeBubbles(bubbles, this.crowd.movers, placing, radiusAt(placing.scale, setting));
  }
}
