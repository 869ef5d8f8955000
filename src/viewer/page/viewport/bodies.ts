// Paints the bodies, sixty times a second.
import { Hand, MessageCircle, Moon } from "lucide-preact";
import type { Setting } from "../protocol.js";
import { inkOn } from "../colours.js";
import { FONT, ink } from "../theme.js";
import { initialOf } from "../words.js";
import { type Arrow, paintArrows } from "./arrows.js";
import type { Placing } from "./camera.js";
import type { Doing, Mover } from "./crowd.js";
import { FIGURE_BOTTOM, FIGURE_SIDE, FIGURE_TOP, paintFigure } from "./figures.js";
import { type Icon, iconFor, paintIcon } from "./icons.js";
import { type Box, boxAround, isClear, paintPill, pillSize } from "./labels.js";
import type { Spot } from "./projection.js";

const [LEAST_LETTERED_PX, LEAST_FIGURE_PX, LEAST_BADGED_PX, LEAST_NAMED_PX, LARGEST_PX] = [6, 5.5, 6, 8, 26];
/** So few are named however small they are drawn. */
const MOST_ALWAYS_NAMED = 40;
const [LONGEST_NAME, MOST_NUMBERED] = [18, 100];
// prettier-ignore
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0], [1, 1], [-1, 1]] as const;
const [SPRITES_PER_PX, MOST_SPRITES] = [4, 500];
const [NAME_BACK, NAME_FORE] = ["#22252ec4", "#ffffff"];

type Context = CanvasRenderingContext2D;

export interface Marks {
  chosen: number | undefined;
  you: number | undefined;
  /** Where you are walking to. */
  goal: Spot | undefined;
  /** By speaker, whom they name. */
  bubbles: Map<number, Box>;
  /** The names of places. */
  signs: Box[];
  arrows: Arrow[];
}

/** A body that is on the canvas, in pixels. */
interface Placed {
  mover: Mover;
  x: number;
  y: number;
  radius: number;
  isFigure: boolean;
}

export function radiusAt(scale: number, { looks }: Setting): number {
  if (looks.type === "graph") return Math.min(LARGEST_PX, Math.max(2, scale * 0.42));
  if (looks.type !== "grid") return Math.min(LARGEST_PX, Math.max(4.5, scale * 0.45));
  // On a large cell it leaves room for the name of what it stands on.
  return Math.min(LARGEST_PX, Math.max(1, scale * 0.39), Math.max(16, scale * 0.25));
}

/** How many cells wide a person is drawn: more than one where cells are tiny. It changes by steps, and so seldom. */
export const spreadAt = (scale: number): number => Math.max(1, Math.round((2.5 * LEAST_FIGURE_PX) / scale));

/** All that may be drawn of a body. */
export function boxOf(x: number, y: number, radius: number): Box {
  const unit = Math.max(radius, LEAST_FIGURE_PX);
  const height = (FIGURE_TOP + FIGURE_BOTTOM) * unit;
  return { x: x - FIGURE_SIDE * unit, y: y - FIGURE_TOP * unit, width: 2 * FIGURE_SIDE * unit, height };
}

function disc(
  context: Context | OffscreenCanvasRenderingContext2D,
  x: number,
  y: number,
  radius: number,
  colour: string,
  letter: string,
): void {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  [context.fillStyle, context.strokeStyle, context.lineWidth] = [colour, ink.peek().ground, radius / 4];
  context.stroke();
  context.fill();
  if (!letter) return;
  context.fillStyle = inkOn(colour);
  context.font = `600 ${Math.round(radius * (letter.length > 2 ? 0.75 : 1.05))}px ${FONT}`;
  context.fillText(letter, x, y + radius * 0.06);
}

const sprites = new Map<string, ImageBitmap>();

/** Copying a small picture, pixel for pixel, costs a fraction of filling a circle. */
function spriteOf(colour: string, glyph: string, radius: number): ImageBitmap {
  const pixels = radius * devicePixelRatio;
  const key = `${colour} ${glyph} ${pixels} ${ink.peek().ground}`;
  if (!sprites.has(key)) {
    if (sprites.size >= MOST_SPRITES) sprites.clear();
    const side = Math.max(1, Math.ceil(2.25 * pixels));
    const canvas = new OffscreenCanvas(side, side);
    const context = Object.assign(canvas.getContext("2d")!, { textAlign: "center", textBaseline: "middle" });
    disc(
      context,
      canvas.width / 2,
      canvas.height / 2,
      pixels,
      colour,
      radius >= LEAST_LETTERED_PX ? initialOf(glyph) : "",
    );
    sprites.set(key, canvas.transferToImageBitmap());
  }
  return sprites.get(key)!;
}

function dart(context: Context, x: number, y: number, radius: number, { heading, colour }: Mover): void {
  const [dx, dy] = [Math.cos(heading) * radius, Math.sin(heading) * radius];
  context.beginPath();
  context.moveTo(x + 1.3 * dx, y + 1.3 * dy);
  context.lineTo(x - dx - 0.8 * dy, y - dy + 0.8 * dx);
  context.lineTo(x - 0.45 * dx, y - 0.45 * dy);
  context.lineTo(x - dx + 0.8 * dy, y - dy - 0.8 * dx);
  context.fillStyle = colour;
  context.fill();
}

function ring(context: Context, x: number, y: number, radius: number, colour: string, dashes: number[] = []): void {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  [context.strokeStyle, context.lineWidth] = [colour, 2];
  context.setLineDash(dashes);
  context.stroke();
  context.setLineDash([]);
}

const BADGES: Record<Doing["sort"], (what: string) => Icon | undefined> = {
  asleep: () => Moon,
  talking: () => MessageCircle,
  using: (what) => iconFor(what) ?? Hand,
  busy: iconFor,
};

/** Shows what a body is doing, over its shoulder, and adds that to `taken`. In a throng, only talk is shown. */
function paintBadge(context: Context, { mover: { doing }, x, y, radius }: Placed, taken: Box[]): void {
  const icon = doing && BADGES[doing.sort](doing.what);
  if (!icon) return;
  const size = Math.max(LEAST_BADGED_PX, Math.min(11, radius * 0.72));
  const [across, down] = [x + radius * FIGURE_SIDE + size * 0.6, y - radius * 1.35 - size * 0.3];
  if (doing.sort !== "talking" && !isClear(boxAround(across, down, size), taken)) return;
  const { card, accent, shadow, text } = ink.peek();
  context.beginPath();
  context.arc(across, down, size, 0, 2 * Math.PI);
  [context.fillStyle, context.strokeStyle, context.lineWidth] = [doing.sort === "talking" ? accent : card, shadow, 2];
  context.stroke();
  context.fill();
  paintIcon(context, icon, across, down, 1.35 * size, doing.sort === "talking" ? card : text);
  taken.push(boxAround(across, down, 1.5 * size));
}

/** A name goes on the first side of its body where it covers nothing, or else only a sign. Or it is left out. */
function paintNames(context: Context, named: Placed[], { chosen, you, bubbles, signs }: Marks, taken: Box[]): void {
  const isMarked = ({ mover: { id } }: Placed): boolean => id === chosen || id === you;
  for (const placed of named.toSorted((a, b) => Number(isMarked(b)) - Number(isMarked(a)))) {
    const { mover, x, y, radius } = placed;
    const isSmall = radius < LEAST_NAMED_PX * mover.size;
    if (bubbles.has(mover.id) || (isSmall && !isMarked(placed) && named.length > MOST_ALWAYS_NAMED)) continue;
    const text = mover.name.length > LONGEST_NAME ? `${mover.name.slice(0, LONGEST_NAME - 1)}…` : mover.name;
    const [{ width, height }, body] = [pillSize(context, text, radius < 12 ? 9 : 11), boxOf(x, y, radius)];
    const boxes = SIDES.map(([right, below]) =>
      boxAround(
        x + (right * (body.width + width + 3)) / 2,
        body.y + (body.height + below * (body.height + height + 3)) / 2,
        width,
        height,
      ),
    );
    const free = boxes.filter((each) => isClear(each, taken));
    const box = free.find((each) => isClear(each, signs)) ?? free[0] ?? (isMarked(placed) && boxes[0]);
    if (!box) continue;
    taken.push(box);
    if (isMarked(placed)) paintPill(context, text, box, ink.peek().accent, ink.peek().ground);
    else paintPill(context, text, box, NAME_BACK, NAME_FORE);
  }
}

/** Paints the bodies of a crowd, and gives the rest, which are few enough to be drawn with care. */
function paintCrowd(context: Context, placing: Placing, setting: Setting, movers: Map<number, Mover>): Placed[] {
  const [{ left, top, scale, width, height }, { kinds, type }] = [placing, setting.looks];
  const [full, few, namedKinds] = [radiusAt(scale, setting), [] as Placed[], new Set<number>()];
  for (const { name, kind } of movers.values()) if (name) namedKinds.add(kind);
  // By kind and size, since to look one up by its colour costs as much as to copy it.
  const atHand: Record<number | string, ImageBitmap[]> = {};
  const ratio = devicePixelRatio;
  context.save();
  context.resetTransform();
  for (const mover of movers.values()) {
    const x = left + mover.x * scale;
    const y = top + mover.y * scale;
    const radius = full * mover.size;
    const glyph = kinds[mover.kind]?.glyph;
    if (x < -full || y < -full || x > width + full || y > height + 2 * full) continue;
    if (mover.name || (!glyph && namedKinds.has(mover.kind))) {
      const least = type === "continuous" ? 9 : LEAST_FIGURE_PX;
      few.push({ mover, x, y, radius: Math.max(full, least) * mover.size, isFigure: !glyph });
    } else if (type === "continuous" && !glyph && mover.startedMs > 0)
      dart(context, x * ratio, y * ratio, radius * ratio, mover);
    else if (!glyph && radius >= 2 * LEAST_LETTERED_PX && movers.size <= MOST_NUMBERED)
      few.push({ mover, x, y, radius, isFigure: false });
    else {
      const steps = Math.ceil(radius * SPRITES_PER_PX);
      const sprite = ((atHand[mover.isTinted ? `${mover.kind} ${mover.colour}` : mover.kind] ??= [])[steps] ??=
        spriteOf(mover.colour, glyph ?? "", steps / SPRITES_PER_PX));
      context.drawImage(sprite, Math.round(x * ratio - sprite.width / 2), Math.round(y * ratio - sprite.width / 2));
    }
  }
  context.restore();
  return few.sort((a, b) => a.y - b.y);
}

export function paintBodies(
  context: Context,
  placing: Placing,
  setting: Setting,
  movers: Map<number, Mover>,
  marks: Marks,
): void {
  const [{ left, top, scale }, { kinds, type }] = [placing, setting.looks];
  const full = radiusAt(scale, setting);
  if (marks.goal)
    ring(context, left + marks.goal.x * scale, top + marks.goal.y * scale, full * 0.7, ink.peek().accent, [3, 3]);
  const few = paintCrowd(context, placing, setting, movers);
  for (const [id, colour] of [
    [marks.you, ink.peek().text],
    [marks.chosen, ink.peek().accent],
  ] as const) {
    const mover = movers.get(id ?? 0);
    if (!mover) continue;
    const radius = Math.max(type === "grid" ? LEAST_FIGURE_PX : 9, full * mover.size) + 3.5;
    ring(context, left + mover.x * scale, top + mover.y * scale, radius, colour);
  }
  for (const { mover, x, y, radius, isFigure } of few) {
    const glyph = kinds[mover.kind]?.glyph;
    if (isFigure) paintFigure(context, x, y, radius, mover);
    else disc(context, x, y, radius, mover.colour, glyph ? initialOf(glyph) : String(mover.id));
  }

  const taken = few.map(({ x, y, radius }) => boxOf(x, y, radius));
  for (const placed of few) paintBadge(context, placed, taken);
  taken.push(...paintArrows(context, placing, marks.arrows, movers, full), ...marks.bubbles.values());
  paintNames(
    context,
    few.filter(({ mover }) => mover.name),
    marks,
    taken,
  );
}
