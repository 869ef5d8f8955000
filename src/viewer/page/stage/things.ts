// Paints places, affordances and the items that lie about.
import type { Picture, Setting } from "../protocol.js";
import { inkOn, styleColour } from "../colours.js";
import { FONT, ink } from "../theme.js";
import { initialOf } from "../words.js";
import type { Placing } from "./camera.js";
import type { Projection } from "./projection.js";

const [LEAST_LETTERED_PX, LEAST_NAMED_PX] = [14, 44];

type Context = CanvasRenderingContext2D;
export type Thing = Picture["scene"]["things"][number];

export function lookOf({ looks }: Setting, things: Thing[], { sort, name }: Pick<Thing, "sort" | "name">) {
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

export function paintThings(
  context: Context,
  placing: Placing,
  projection: Projection,
  setting: Setting,
  things: Thing[],
): void {
  const { left, top, scale } = placing;
  const [looks, captions, named] = [
    new Map<string, ReturnType<typeof lookOf>>(),
    new Map<string, { x: number; y: number; names: string[] }>(),
    new Set<string>(),
  ];
  for (const thing of things) {
    const [{ sort, name, at }, key] = [thing, `${thing.sort} ${thing.name}`];
    const { colour, glyph } = looks.get(key) ?? looks.set(key, lookOf(setting, things, thing)).get(key)!;
    const spot = projection.spotOf(at);
    let [x, y] = [left + spot.x * scale, top + spot.y * scale];
    const side = Math.max(projection.isGrid ? 3 : 16, scale * spot.size);
    context.fillStyle = context.strokeStyle = colour;
    if (sort === "item") {
      [x, y] = projection.isGrid && side >= LEAST_NAMED_PX ? [x + side * 0.28, y - side * 0.28] : [x, y];
      const size = Math.min(side * 0.55, 22);
      tile(context, x, y, size, size / 4, 1);
      [context.fillStyle, context.font] = [inkOn(colour), `600 ${size * 0.6}px ${FONT}`];
      if (side >= LEAST_LETTERED_PX) context.fillText(glyph ?? initialOf(name), x, y + 0.5);
      continue;
    }
    if (sort === "place") tile(context, x, y, side, 0, 0.16);
    else {
      tile(context, x, y, side * 0.9, side / 7, 0.2);
      context.lineWidth = 1.25;
      context.stroke();
      context.font = `600 ${side * (side >= LEAST_NAMED_PX ? 0.3 : 0.5)}px ${FONT}`;
      if (side >= LEAST_LETTERED_PX && (glyph || side < LEAST_NAMED_PX))
        context.fillText(glyph ?? initialOf(name), x, y - (side >= LEAST_NAMED_PX ? side * 0.06 : 0));
    }
    // A place is named once, however many cells it covers.
    if (sort === "place" ? named.has(name) || side < LEAST_LETTERED_PX : side < LEAST_NAMED_PX) continue;
    named.add(name);
    const caption = captions.get(String(at)) ?? { x, y: y + (glyph || sort === "place" ? side * 0.3 : 0), names: [] };
    captions.set(String(at), { ...caption, names: [...new Set([...caption.names, name])] });
  }

  const size = Math.max(10.5, Math.min(12, scale / 7));
  [context.fillStyle, context.font] = [ink.peek().text, `500 ${size}px ${FONT}`];
  for (const { x, y, names } of captions.values()) {
    for (const [i, name] of names.entries()) {
      const text = name === name.toUpperCase() ? name.toLowerCase() : name;
      label(
        context,
        text.replaceAll("_", " "),
        x,
        y + (i - (names.length - 1) / 2) * (size + 2),
        Math.max(64, 0.86 * scale),
      );
    }
  }
}
