import type { Picture, Setting } from "../protocol.js";
import type { Pane } from "../pane.js";
import { route, wholeOf } from "../route.js";
import { ink } from "../theme.js";
import { paintBodies, radiusAt, spreadAt } from "./bodies.js";
import { placeBubbles } from "./bubbles.js";
import type { Camera, Placing, Size } from "./camera.js";
import { Crowd, type Mover } from "./crowd.js";
import { Floorplan } from "./floorplan.js";
import { GraphLayout } from "./graph-layout.js";
import { clipToGround, paintGround } from "./ground.js";
import type { Box } from "./labels.js";
import { isDusk, paintLight, type Tint, tintToward } from "./light.js";
import { paintLinks } from "./links.js";
import { namePlaces, paintEmblems, tintPlaces } from "./places.js";
import { Projection } from "./projection.js";
import { Scenery } from "./scenery.js";
import { laidOut, nameMarks, paintThings, thingsIn } from "./things.js";

const LEAST_REACH_PX = 12;
/** The ground costs far more to paint than the bodies, and no one can follow it at their pace. */
const GROUND_REST_MS = 150;
/** The camera stays so long with a speaker, or it would swing between two conversations. */
const LEAST_SHOT_MS = 2500;

type Part = "picture" | "graph" | "plan" | "crowd" | "ground" | "bodies";

const differs = (a: unknown[], b: unknown[]): boolean => a.length !== b.length || a.some((value, i) => value !== b[i]);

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
  /** The picture of a Tiled map, once it has been drawn. */
  tiles: OffscreenCanvas | undefined;
  #size: Size = { width: 0, height: 0 };
  readonly #seen = new Map<Part, unknown[]>();
  #scenery: Scenery | undefined;
  /** What lies on the ground, as text, since most pictures leave it as it was. */
  #things = "";
  /** What changes the ground from tick to tick, as it was when last looked at. */
  #slow: { picture?: Picture; fields?: string; tint?: Tint; lit: number[]; atMs: number } = {
    lit: [],
    atMs: -Infinity,
  };
  #shot: { body?: number; sinceMs: number } = { sinceMs: -Infinity };
  #signs: Box[] = [];
  #paintedMs = 0;
  #isMoving = false;
  #layout: GraphLayout | undefined;

  constructor(
    readonly pane: Pane,
    readonly camera: Camera,
  ) {}

  get plan(): Floorplan | undefined {
    return this.#scenery?.plan;
  }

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

  #hasChanged(part: Part, causes: unknown[]): boolean {
    const hasChanged = differs(causes, this.#seen.get(part) ?? []);
    this.#seen.set(part, causes);
    return hasChanged;
  }

  #takeIn(setting: Setting, picture: Picture, axes: [number, number]): void {
    const { scene } = picture;
    if (this.#hasChanged("graph", [JSON.stringify(scene.graph)]))
      this.#layout = scene.graph && new GraphLayout(scene.graph, this.#layout);
    this.projection = new Projection(setting.looks, axes, this.#layout);
    const terrain = JSON.stringify(scene.terrain);
    this.#things = JSON.stringify(thingsIn(picture)) + terrain;
    if (!this.#hasChanged("plan", [setting, terrain])) return;
    const plan = Floorplan.of(setting.looks, scene);
    this.#scenery = plan && new Scenery(plan);
    this.#slow.atMs = -Infinity;
  }

  /** A room is lit after dusk while someone in it is awake. */
  #lookSlowly(picture: Picture, nowMs: number): void {
    const [{ plan }, last] = [this, this.#slow];
    const tint = tintToward(picture.scene.hour, last.tint);
    const lit = new Set<number>();
    for (const { home, doing } of plan && isDusk(tint) ? this.crowd.movers.values() : []) {
      const room = plan!.roomAt.get(plan!.cellAt([home.x, home.y]));
      if (room !== undefined && doing?.sort !== "asleep") lit.add(room);
    }
    const fields = last.picture === picture ? last.fields! : JSON.stringify(picture.scene.fields);
    this.#slow = { picture, fields, tint, lit: [...lit].sort((a, b) => a - b), atMs: nowMs };
  }

  /** Whom the camera is to keep in view. Of two runs side by side, it goes by the one in the panel. */
  #followed({ speech }: Picture, nowMs: number): Mover | undefined {
    const { follow, run, beside, focus } = route.peek();
    if (beside !== undefined && beside !== run && (beside === this.pane.run) !== (focus !== undefined))
      return undefined;
    if (follow !== "story") return this.crowd.movers.get(wholeOf(follow) ?? 0);
    const body = speech.find(({ by }) => this.crowd.movers.has(by))?.by;
    if (body !== undefined && body !== this.#shot.body && nowMs >= this.#shot.sinceMs + LEAST_SHOT_MS)
      this.#shot = { body, sinceMs: nowMs };
    return this.crowd.movers.get(this.#shot.body ?? 0);
  }

  #paintGround(context: CanvasRenderingContext2D, placing: Placing, setting: Setting, picture: Picture): void {
    const [{ plan, tiles }, projection] = [this, this.projection!];
    const laid = laidOut(placing, projection, setting, thingsIn(picture));
    context.save();
    clipToGround(context, placing);
    paintGround(context, placing, setting, picture, this.hiddenFields, tiles ?? this.#scenery);
    context.restore();
    if (this.#layout) paintLinks(context, placing, this.#layout);
    if (!tiles) (plan ? paintEmblems : tintPlaces)(context, placing, projection, setting);
    paintThings(context, laid, plan, tiles !== undefined);
    paintLight(context, placing, this.#slow.tint!, this.#scenery, this.#slow.lit);
    this.#signs = [...nameMarks(context, laid, placing), ...namePlaces(context, placing, projection, setting, plan)];
  }

  #paint(ground: HTMLCanvasElement, bodies: HTMLCanvasElement, bubbles: HTMLElement, nowMs: number): void {
    const [setting, picture, axes] = [this.pane.setting.peek()!, this.pane.picture.peek()!, this.camera.axes.peek()];
    if (this.#hasChanged("picture", [setting, picture, axes])) this.#takeIn(setting, picture, axes);
    const [projection, { live, isPresent }] = [this.projection!, this.pane.frame.peek()!];
    const followed = this.#followed(picture, nowMs);
    if (followed && this.placing && projection.shows(followed))
      this.camera.approach(followed, nowMs - this.#paintedMs, this.placing);
    this.#paintedMs = nowMs;
    const placing = (this.placing = this.camera.place(this.#size, projection.ground));

    const spread = picture.scene.bodies.names.some(Boolean) ? spreadAt(placing.scale) : 1;
    const isNew = this.#hasChanged("crowd", [projection, spread]);
    if (isNew) this.crowd.takeIn(picture, setting, projection, spread, nowMs);
    const hasMoved = isNew || this.#isMoving;
    if (hasMoved) this.#isMoving = this.crowd.advance(nowMs, projection);
    if (nowMs >= this.#slow.atMs + GROUND_REST_MS) this.#lookSlowly(picture, nowMs);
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

    const { fields, tint, lit } = this.#slow;
    if (
      this.#hasChanged("ground", [
        this.#things,
        fields,
        String(tint),
        String(lit),
        this.hiddenFields,
        this.tiles,
        ...view,
      ])
    )
      this.#paintGround(cleared(ground, placing), placing, setting, picture);

    const [you, chosen, heading] = [live?.you, wholeOf(route.peek().body), isPresent ? live?.heading : undefined];
    const shown = placeBubbles(bubbles, this.crowd.movers, placing, radiusAt(placing.scale, setting), you);
    const arrows = this.pane.arrows.peek();
    if (
      this.#hasChanged("bodies", [chosen, you, String(heading), JSON.stringify([...shown]), arrows, ...view]) ||
      hasMoved
    ) {
      const goal = Array.isArray(heading) ? projection.spotOf(heading) : undefined;
      paintBodies(cleared(bodies, placing), placing, setting, this.crowd.movers, {
        chosen,
        you,
        goal,
        bubbles: shown,
        signs: this.#signs,
        arrows,
      });
    }
  }
}
