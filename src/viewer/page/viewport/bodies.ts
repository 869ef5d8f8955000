// Paints the bodies, sixty times a second.
import type { Setting } from "../protocol.js";
import { inkOn } from "../colours.js";
import { FONT, ink } from "../theme.js";
import { initialOf } from "../words.js";
import type { Placing } from "./camera.js";
import type { Mover } from "./crowd.js";
import type { Spot } from "./projection.js";
import { label } from "./things.js";

const [LEAST_LETTERED_PX, LEAST_NAMED_PX, LARGEST_PX] = [6, 8, 26];
const [LONGEST_NAME, MOST_NUMBERED] = [18, 100];
// prettier-ignore
const SIDES = [[0, 1], [1, 0], [-1, 0], [0, -1]] as const;
const [SPRITE_PX, MOST_SPRITES] = [24, 500];

type Context = CanvasRenderingContext2D;

export interface Marks {
  chosen: number | undefined;
  you: number | undefined;
  /** Where you are walking to. */
  goal: Spot | undefined;
  /** Their bubbles name them. */
  speakers: number[];
}

export function radiusAt(scale: number, { looks }: Setting): number {
  if (looks.type === "graph") return Math.min(LARGEST_PX, Math.max(2, scale * 0.42));
  if (looks.type !== "grid") return Math.min(LARGEST_PX, Math.max(4.5, scale * 0.45));
  // On a large cell it leaves room for the name of what it stands on.
  return Math.min(LARGEST_PX, Math.max(1, scale * 0.39), Math.max(16, scale * 0.25));
}

function disc(context: Context, x: number, y: number, radius: number, colour: string, letter: string): void {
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

const sprites = new Map<string, HTMLCanvasElement>();

/** Copying a small picture costs a fraction of filling a circle. */
function spriteOf(colour: string, glyph: string, radius: number): HTMLCanvasElement {
  const pixels = Math.min(4 * SPRITE_PX, Math.ceil(radius * devicePixelRatio));
  const key = `${colour} ${glyph} ${pixels} ${ink.peek().ground}`;
  if (!sprites.has(key)) {
    if (sprites.size >= MOST_SPRITES) sprites.clear();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2.5 * pixels, height: 2.5 * pixels });
    const context = Object.assign(canvas.getContext("2d")!, { textAlign: "center", textBaseline: "middle" });
    disc(
      context,
      canvas.width / 2,
      canvas.height / 2,
      pixels,
      colour,
      radius >= LEAST_LETTERED_PX ? initialOf(glyph) : "",
    );
    sprites.set(key, canvas);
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

/** A name goes on the first side of its body where it covers no body and no other name. With none, it is left out. */
function paintNames(
  context: Context,
  named: [Mover, number, number, number][],
  { chosen, you, speakers }: Marks,
): void {
  [context.font, context.fillStyle] = [`500 11px ${FONT}`, ink.peek().text];
  const taken = named.map(([, x, y, radius]) => ({ x, y, across: radius, down: radius }));
  const isClear = (box: (typeof taken)[number]): boolean =>
    taken.every(
      ({ x, y, across, down }) => Math.abs(x - box.x) > across + box.across || Math.abs(y - box.y) > down + box.down,
    );
  const isMarked = ({ id }: Mover): boolean => id === chosen || id === you;
  for (const [mover, x, y, radius] of named.toSorted(([a], [b]) => Number(isMarked(b)) - Number(isMarked(a)))) {
    if (speakers.includes(mover.id) || (!isMarked(mover) && radius < LEAST_NAMED_PX * mover.size)) continue;
    const text = mover.name.length > LONGEST_NAME ? `${mover.name.slice(0, LONGEST_NAME - 1)}…` : mover.name;
    const size = { across: context.measureText(text).width / 2, down: 5 };
    const reach = radius + (isMarked(mover) ? 8 : 4);
    const box = SIDES.map(([right, below]) => ({
      ...size,
      x: x + right * (reach + size.across),
      y: y + below * (reach + size.down),
    })).find(isClear);
    if (!box) continue;
    taken.push(box);
    label(context, text, box.x, box.y);
  }
}

export function paintBodies(
  context: Context,
  placing: Placing,
  setting: Setting,
  movers: Map<number, Mover>,
  marks: Marks,
): void {
  const [{ left, top, scale, width, height }, { kinds, type }] = [placing, setting.looks];
  const [full, named] = [radiusAt(scale, setting), [] as [Mover, number, number, number][]];
  let [sprite, spriteKind]: [HTMLCanvasElement | undefined, number] = [undefined, -1];
  if (marks.goal)
    ring(context, left + marks.goal.x * scale, top + marks.goal.y * scale, full * 0.7, ink.peek().accent, [3, 3]);

  for (const mover of movers.values()) {
    const x = left + mover.x * scale;
    const y = top + mover.y * scale;
    const radius = full * mover.size;
    const glyph = kinds[mover.kind]?.glyph;
    if (x < -full || y < -full || x > width + full || y > height + full) continue;
    if (mover.name) {
      const size = Math.max(radius, type === "continuous" ? 9 : 3);
      disc(
        context,
        x,
        y,
        size,
        mover.colour,
        size >= LEAST_LETTERED_PX ? initialOf(glyph ?? mover.name.toUpperCase()) : "",
      );
      named.push([mover, x, y, size]);
    } else if (type === "continuous" && !glyph && mover.startedMs > 0) dart(context, x, y, radius, mover);
    else if (!glyph && radius >= 2 * LEAST_LETTERED_PX && movers.size <= MOST_NUMBERED)
      disc(context, x, y, radius, mover.colour, String(mover.id));
    else {
      if (mover.kind !== spriteKind) [sprite, spriteKind] = [spriteOf(mover.colour, glyph ?? "", full), mover.kind];
      context.drawImage(sprite!, x - 1.25 * radius, y - 1.25 * radius, 2.5 * radius, 2.5 * radius);
    }
  }

  for (const [id, colour] of [
    [marks.you, ink.peek().text],
    [marks.chosen, ink.peek().accent],
  ] as const) {
    const mover = movers.get(id ?? 0);
    if (mover)
      ring(
        context,
        left + mover.x * scale,
        top + mover.y * scale,
        Math.max(type === "grid" ? 4 : 9, full * mover.size) + 3.5,
        colour,
      );
  }
  paintNames(context, named, marks);
}
