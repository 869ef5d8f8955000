// Paints marks on the map, objects, doors, affordances and the items that lie about.
import { Bed, DoorOpen } from "lucide-preact";
import type { Picture, Setting } from "../protocol.js";
import { inkOn, mixed, styleColour } from "../colours.js";
import { FONT, ink, isDark } from "../theme.js";
import { initialOf } from "../words.js";
import type { Placing } from "./camera.js";
import type { Floorplan } from "./floorplan.js";
import { type Icon, iconFor, paintIcon } from "./icons.js";
import { type Box, boxAround, isClear, paintPill, pillSize } from "./labels.js";
import type { Projection } from "./projection.js";
import { WALL_HEIGHT, WALL_THICKNESS } from "./scenery.js";
import { surfaceFor } from "./surfaces.js";
import { plainName } from "./vocabulary.js";

const [LEAST_MARKED_PX, LEAST_NAMED_PX, LARGEST_ICON_PX] = [9, 60, 34];
/** In radians. */
const DOOR_AJAR = 1.25;

type Context = CanvasRenderingContext2D;
type Scene = Picture["scene"];
type SceneObject = Scene["objects"][number];
export type Thing = Partial<Omit<SceneObject, "sort">> & (Scene["things"][number] | SceneObject);

export const thingsIn = ({ scene }: Picture): Thing[] => [...scene.things, ...scene.objects];

export function lookOf({ looks }: Setting, things: Thing[], thing: Pick<Thing, "sort" | "name" | "colour" | "glyph">) {
  const { sort, name } = thing;
  if (sort === "object" || sort === "door")
    return { colour: styleColour(thing, sort === "door" ? 8 : 10), glyph: thing.glyph && initialOf(thing.glyph) };
  const places = sort === "place" ? new Set(things.filter((each) => each.sort === sort).map((each) => each.name)) : [];
  const styles: Setting["looks"]["items"] =
    sort === "place"
      ? [...places].map((place) => ({ name: place }))
      : sort === "item"
        ? looks.items
        : looks.affordances;
  const index = styles.findIndex((style) => style.name === name);
  const style = styles[index] ?? { name };
  const first = { affordance: 2, item: 10, place: 7 }[sort];
  return { colour: styleColour(style, first + index), glyph: style.glyph && initialOf(style.glyph) };
}

/** Where something lies on the canvas, and how it looks. */
interface Laid extends Pick<Thing, "sort" | "name" | "at" | "is_open"> {
  x: number;
  y: number;
  side: number;
  colour: string;
  glyph: string | undefined;
  icon: Icon | undefined;
}

function slab(context: Context, colour: string, { x, y, width, height }: Box, radius: number): void {
  context.beginPath();
  context.roundRect(x, y, width, height, radius);
  context.fillStyle = colour;
  context.fill();
}

/** Its icon, or else its glyph or initial. One that has both an icon and a glyph has the glyph at the icon's corner. */
function paintMark(
  context: Context,
  { name, icon, glyph }: Laid,
  x: number,
  y: number,
  side: number,
  colour: string,
): void {
  if (side < 0.6 * LEAST_MARKED_PX) return;
  if (icon) paintIcon(context, icon, x, y, side, colour);
  if (icon && !glyph) return;
  const shift = icon ? 0.5 * side : 0;
  [context.fillStyle, context.font] = [colour, `600 ${side * (icon ? 0.45 : 0.85)}px ${FONT}`];
  context.fillText(glyph ?? initialOf(name), x + shift, y + shift + 0.5);
}

/** A piece of furniture, seen from above and a little from the front. Gives the colour that can be read on it. */
function paintStand(context: Context, colour: string, box: Box): string {
  const { card, text } = ink.peek();
  const radius = Math.min(box.width, box.height) / 6;
  slab(context, mixed(card, colour, 0.65), { ...box, y: box.y + Math.min(3, box.height / 10) }, radius);
  slab(context, mixed(card, colour, isDark.peek() ? 0.3 : 0.18), box, radius);
  return mixed(colour, text, isDark.peek() ? 0.55 : 0.25);
}

function paintBed(context: Context, { x, y, side, colour }: Laid): void {
  const part = (fill: string, down: number, width: number, height: number): void =>
    slab(context, fill, boxAround(x, y + down * side, width * side, height * side), side / 12);
  part("#7d5a3c", 0, 0.86, 1.08);
  part("#e9e2d2", 0, 0.74, 0.94);
  part("#ffffff", -0.3, 0.52, 0.22);
  part(colour, 0.17, 0.74, 0.6);
}

/** Things on one cell share it: in rows with their names if it is large, and else as a block of icons. */
function paintTogether(context: Context, together: Laid[]): void {
  const { x, y, side } = together[0]!;
  const isNamed = side >= LEAST_NAMED_PX && together.length <= 4;
  const columns = isNamed ? 1 : Math.ceil(Math.sqrt(together.length));
  const rows = Math.ceil(together.length / columns);
  const [width, height] = [(0.92 * side) / columns, (0.9 * side) / (isNamed ? rows : columns)];
  for (const [i, thing] of together.entries()) {
    const across = x + ((i % columns) - (columns - 1) / 2) * width;
    const down = y + (Math.floor(i / columns) - (rows - 1) / 2) * height;
    const gap = rows > 1 || columns > 1 ? side / 24 : 0;
    const colour = paintStand(
      context,
      thing.colour,
      boxAround(across, down, width - (isNamed ? 0 : gap), height - gap),
    );
    const size = Math.min(LARGEST_ICON_PX, (isNamed ? 0.5 : 0.68) * height);
    const isInRow = isNamed && rows > 1;
    const inset = Math.min(size, 16) + 6;
    if (isInRow) paintMark(context, thing, across - width / 2 + inset / 2 + 1, down, inset - 6, colour);
    else paintMark(context, thing, across, down - (isNamed ? 0.1 * height : 0), size, colour);
    if (!isNamed) continue;
    [context.fillStyle, context.font] = [ink.peek().text, `500 ${side < 90 || isInRow ? 10 : 12}px ${FONT}`];
    if (isInRow) context.fillText(plainName(thing.name), across + inset / 2 - 1, down, width - inset - 4);
    else context.fillText(plainName(thing.name), across, down + height / 2 - 10, width - 6);
  }
}

/** On a large cell an item keeps to a corner, where a body cannot hide it. */
function paintItem(context: Context, thing: Laid): void {
  const { x, y, side, colour } = thing;
  const [shift, size] = [side >= 44 ? side * 0.3 : 0, Math.min(side * 0.7, 30)];
  slab(context, colour, boxAround(x + shift, y + shift, size), size / 2);
  paintMark(context, thing, x + shift, y + shift, 0.62 * size, inkOn(colour));
}

/** A shut door bars the gap in its wall. An open one stands ajar on its hinge. */
function paintDoor(context: Context, { x, y, side, at, colour, is_open }: Laid, plan: Floorplan | undefined): void {
  const thickness = (is_open ? 0.55 : 1.15) * WALL_THICKNESS * side;
  context.save();
  context.translate(x, y - (WALL_HEIGHT * side) / 4);
  if (plan && !plan.runsAcross(plan.cellAt(at))) context.rotate(Math.PI / 2);
  context.translate(-side / 2, 0);
  if (is_open) context.rotate(-DOOR_AJAR);
  const leaf = { x: 0, y: -thickness / 2, width: (is_open ? 0.8 : 1) * side, height: thickness };
  slab(context, colour, leaf, side / 20);
  [context.strokeStyle, context.lineWidth] = [mixed(colour, "#000000", 0.35), 1];
  context.stroke();
  if (!is_open) slab(context, "#f3d27a", boxAround(0.78 * side, 0, side / 9), side);
  context.restore();
}

/** A mark is a mere name on the map. One for a door is no door that could shut, so it is only a mat. */
function paintPlaceMark(context: Context, thing: Laid): void {
  const { x, y, side, colour, icon } = thing;
  context.globalAlpha = 0.28;
  slab(context, colour, boxAround(x, y, side * 0.92), side / 8);
  context.globalAlpha = 1;
  if (icon)
    paintMark(context, thing, x, y, Math.min(LARGEST_ICON_PX, side * 0.6), mixed(colour, ink.peek().text, 0.45));
}

export function laidOut(
  { left, top, scale }: Placing,
  projection: Projection,
  setting: Setting,
  things: Thing[],
): Laid[] {
  const looks = new Map<string, ReturnType<typeof lookOf>>();
  return things.map((thing): Laid => {
    const [key, { x, y, size }] = [`${thing.sort} ${thing.name}`, projection.spotOf(thing.at)];
    if (!looks.has(key)) looks.set(key, lookOf(setting, things, thing));
    const side = Math.max(projection.isGrid ? 3 : 16, scale * size);
    return { ...thing, ...looks.get(key)!, icon: iconFor(thing.name), x: left + x * scale, y: top + y * scale, side };
  });
}

/** On a map that `isTiled`, its own pictures show its objects and marks, so nothing large is put over them. */
export function paintThings(context: Context, laid: Laid[], plan: Floorplan | undefined, isTiled: boolean): void {
  const cells = new Map<string, Laid[]>();
  for (const thing of laid) {
    const { sort, name, at, x, y, side } = thing;
    if (sort === "door") paintDoor(context, thing, plan);
    else if (sort === "place") {
      if (!isTiled && !(plan && surfaceFor(name))) paintPlaceMark(context, thing);
    } else if (sort === "item") continue;
    else if (isTiled && sort === "object")
      paintTogether(context, [{ ...thing, x: x + side / 4, y: y + side / 4, side: side / 2 }]);
    else cells.set(String(at), [...(cells.get(String(at)) ?? []), thing]);
  }
  for (const together of cells.values()) {
    const [{ sort, icon, glyph }] = together as [Laid];
    if (together.length === 1 && sort === "object" && icon === Bed && !glyph) paintBed(context, together[0]!);
    else paintTogether(context, together);
  }
  for (const thing of laid) if (thing.sort === "item") paintItem(context, thing);
}

/** A mark is named once for each patch of it, at the upper left corner. The icon of a door says enough. */
export function nameMarks(context: Context, laid: Laid[], { left, scale, ground }: Placing): Box[] {
  const marks = laid.filter(({ sort, side, icon }) => sort === "place" && side >= LEAST_MARKED_PX && icon !== DoorOpen);
  const [marked, taken] = [new Set(marks.map(({ name, at }) => `${name} ${at.join()}`)), [] as Box[]];
  for (const { name, at, x, y, side } of marks) {
    if (at.some((value, axis) => marked.has(`${name} ${at.with(axis, value - 1).join()}`))) continue;
    const { width, height } = pillSize(context, plainName(name), side < 20 ? 9 : 11);
    const across = Math.max(left + width / 2, Math.min(left + ground.width * scale - width / 2, x));
    const box = boxAround(across, y - side / 2 - height / 4, width, height);
    if (!isClear(box, taken)) continue;
    taken.push(box);
    paintPill(context, plainName(name), box);
  }
  return taken;
}
