// Paints marks on the map, objects, doors, affordances and the items that lie about.
import type { Picture, Setting } from "../protocol.js";
import { inkOn, styleColour } from "../colours.js";
import { FONT, ink } from "../theme.js";
import { initialOf } from "../words.js";
import type { Placing } from "./camera.js";
import type { Projection } from "./projection.js";

const [LEAST_LETTERED_PX, LEAST_NAMED_PX] = [14, 44];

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

export function label(context: Context, text: string, x: number, y: number, widest?: number): void {
  [context.strokeStyle, context.lineWidth, context.lineJoin] = [`${ink.peek().ground}d9`, 3, "round"];
  context.strokeText(text, x, y, widest);
  context.fillText(text, x, y, widest);
}

function tile(context: Context, x: number, y: number, side: number, radius: number, opacity: number): void {
  context.beginPath();
  context.roundRect(x - side / 2, y - side / 2, side, side, radius);
  context.globalAlpha = opacity;
  context.fill();
  context.globalAlpha = 1;
}

/** Where something lies on the canvas, and how it looks. */
interface Laid extends Pick<Thing, "sort" | "name" | "at" | "is_open"> {
  x: number;
  y: number;
  side: number;
  colour: string;
  glyph: string | undefined;
}

/** On a large cell an item keeps to a corner, where a body cannot hide it. */
function paintItem(context: Context, { name, x, y, side, colour, glyph }: Laid): void {
  const [shift, size] = [side >= LEAST_NAMED_PX ? side * 0.3 : 0, Math.min(side * 0.55, 20)];
  tile(context, x + shift, y + shift, size, size / 4, 1);
  [context.fillStyle, context.font] = [inkOn(colour), `600 ${size * 0.6}px ${FONT}`];
  if (side >= LEAST_LETTERED_PX) context.fillText(glyph ?? initialOf(name), x + shift, y + shift + 0.5);
}

function paintAffordance(context: Context, { name, x, y, side, glyph }: Laid): void {
  tile(context, x, y, side * 0.94, side / 8, 0.2);
  context.lineWidth = 1.25;
  context.stroke();
  const isNamed = side >= LEAST_NAMED_PX;
  context.font = `600 ${side * (isNamed ? 0.3 : 0.5)}px ${FONT}`;
  if (side >= LEAST_LETTERED_PX) context.fillText(glyph ?? initialOf(name), x, y + (isNamed ? side * 0.08 : 0));
}

/** A closed door fills its cell, as a wall does. An open one leaves only its frame. */
function paintDoor(context: Context, { x, y, side, is_open }: Laid): void {
  tile(context, x, y, side * 0.8, side / 10, is_open ? 0.12 : 1);
  context.lineWidth = 1.25;
  context.stroke();
}

const PAINTERS = {
  place: (context: Context, { x, y, side }: Laid): void => tile(context, x, y, side, 0, 0.22),
  object: paintAffordance,
  door: paintDoor,
  affordance: paintAffordance,
  item: paintItem,
};

/** Names stand at the top of their cell. A place is named once for each patch of it, at the upper left corner. */
function paintCaptions(context: Context, laid: Laid[], scale: number): void {
  const [cells, taken] = [new Map<string, Laid[]>(), new Set(laid.map(({ name, at }) => `${name} ${at.join()}`))];
  const isCorner = ({ name, at }: Laid): boolean =>
    at.every((value, axis) => !taken.has(`${name} ${at.with(axis, value - 1).join()}`));
  for (const thing of laid) {
    const { sort, side, at } = thing;
    if (sort === "item" || sort === "object" || sort === "door") continue;
    if (sort === "place" ? !isCorner(thing) || side < LEAST_LETTERED_PX : side < LEAST_NAMED_PX) continue;
    cells.set(String(at), [...(cells.get(String(at)) ?? []), thing]);
  }
  [context.fillStyle, context.font] = [ink.peek().text, `500 ${scale < 80 ? 10 : 12}px ${FONT}`];
  for (const together of cells.values()) {
    const { x, y, side, sort } = together[0]!;
    const names = new Set(together.map(({ name }) => (name === name.toUpperCase() ? name.toLowerCase() : name)));
    const text = [...names].join(" · ").replaceAll("_", " ");
    const isRoomy = side >= LEAST_NAMED_PX;
    label(
      context,
      text,
      x,
      isRoomy ? y - side * 0.47 + 9 : y,
      sort === "place" || names.size > 1 ? undefined : side * 0.9,
    );
  }
}

export function paintThings(
  context: Context,
  { left, top, scale }: Placing,
  projection: Projection,
  setting: Setting,
  things: Thing[],
): void {
  const looks = new Map<string, ReturnType<typeof lookOf>>();
  const laid = things.map((thing): Laid => {
    const [key, { x, y, size }] = [`${thing.sort} ${thing.name}`, projection.spotOf(thing.at)];
    if (!looks.has(key)) looks.set(key, lookOf(setting, things, thing));
    const side = Math.max(projection.isGrid ? 3 : 16, scale * size);
    return { ...thing, ...looks.get(key)!, x: left + x * scale, y: top + y * scale, side };
  });
  for (const thing of laid) {
    context.fillStyle = context.strokeStyle = thing.colour;
    PAINTERS[thing.sort](context, thing);
  }
  paintCaptions(context, laid, scale);
}
