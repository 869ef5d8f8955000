// What core/world/views/scene.lua shows to an onlooker.
import { z } from "zod";
import type { LuaValue } from "./codec.js";
import { luaText } from "./shapes.js";

const numbers = z.array(z.number());
const Style = z.object({
  name: luaText,
  what: luaText.optional(),
  colour: luaText.optional(),
  glyph: luaText.optional(),
});

/** How Tiled draws a map. Lengths are in its pixels, and the top bits of a tile's number say how it is flipped. */
const Tiles = z.object({
  cell: z.object({ width: z.number(), height: z.number() }),
  /** Each is an image in the world's folder, cut into tiles that are numbered from `first`. */
  sheets: z.array(
    z.object({
      image: luaText,
      first: z.number(),
      count: z.number(),
      columns: z.number(),
      /** Where the first tile is in the image. */
      left: z.number(),
      top: z.number(),
      width: z.number(),
      height: z.number(),
      spacing: z.number(),
      shift: z.object({ x: z.number(), y: z.number() }),
    }),
  ),
  /** The visible ones, from the lowest up. */
  layers: z.array(
    z.object({
      opacity: z.number(),
      /** Each has its tiles row by row, with commas between. `x`, `y` and `width` are in cells. */
      chunks: z.array(z.object({ x: z.number(), y: z.number(), width: z.number(), tiles: z.string() })),
      /** Tile objects. `corners` has the x and y of the top left, top right and bottom left, in cells. */
      stamps: z.array(z.object({ tile: z.number(), corners: numbers })),
    }),
  ),
});

const Doing = z.object({
  body: z.int(),
  sort: z.enum(["asleep", "talking", "using", "busy"]),
  /** A verb's activity or name, or the affordance in use. */
  what: luaText,
  /** Whom it is talking with. */
  toward: z.int().optional(),
});

/** How a world is drawn. It changes only when the world is reloaded. */
export const Looks = z.object({
  /** A space that a world brings is drawn as a graph. */
  type: z.enum(["grid", "continuous", "aspatial", "graph"]),
  size: numbers,
  wraps: z.boolean(),
  /** Walls and fields are given for every so many cells, across and down. */
  stride: z.int(),
  /** Row by row, with `#` for a wall. */
  walls: z.string().optional(),
  /** Row by row, with `0` for plain floor, and `1` and the characters after it for each of `ground_styles`. */
  grounds: z.string().optional(),
  ground_styles: z.array(Style.extend({ cost: z.int() })),
  tiles: Tiles.optional(),
  /** Those that are more than marks on the map, each after the one that it is in. A run of cells goes east from `at`. */
  places: z.array(
    Style.extend({ label: luaText, depth: z.int(), runs: z.array(z.object({ at: numbers, length: z.int() })) }),
  ),
  kinds: z.array(Style),
  fields: z.array(Style.extend({ hidden: z.boolean().optional() })),
  affordances: z.array(Style),
  items: z.array(Style),
  params: z.array(
    z.object({
      name: z.string(),
      type: z.string().optional(),
      min: z.number().optional(),
      max: z.number().optional(),
      options: z.array(luaText).optional(),
    }),
  ),
  has_moves: z.boolean(),
  measure_every: z.int(),
});

/** A world at one tick. */
export const Scene = z.object({
  tick: z.int(),
  hour: z.number().optional(),
  /** The living, kind by kind. `at` has a number for each axis, and `names` is empty in a crowd. */
  bodies: z.object({
    alive: z.int(),
    ids: numbers,
    counts: numbers,
    at: numbers,
    names: z.array(luaText),
    /** For those who are doing something, outside a crowd. Nothing else in a scene tells of a body's step. */
    doing: z.array(Doing).optional(),
    /** Those whose state gives them a colour of their own. */
    tints: z.array(z.object({ state: luaText, value: luaText, colour: luaText, ids: numbers })).optional(),
  }),
  /** Each cell's shade is one character: "0" for `low`, and up to 63 past it for `high`. */
  fields: z.array(
    z.object({
      low: z.number(),
      high: z.number(),
      is_whole: z.boolean(),
      shades: z.string(),
      glyphs: z.array(luaText).optional(),
    }),
  ),
  things: z.array(z.object({ sort: z.enum(["place", "affordance", "item"]), name: luaText, at: numbers })),
  /** One for each location of each object and door, with its state in words. */
  objects: z.array(
    Style.omit({ what: true }).extend({
      sort: z.enum(["object", "door"]),
      at: numbers,
      state: luaText,
      is_open: z.boolean().optional(),
    }),
  ),
  /** In place of those in `Looks`, once the run has changed its map. */
  terrain: z.object({ walls: z.string(), grounds: z.string().optional() }).optional(),
  /**
   * The first nodes of a graph, of `count` in all. Each has `axes` numbers in `at`, and two in `spots` if the world says
   * where to draw it. A link is two places in that list, from 0, and one that goes both ways is given once.
   */
  graph: z
    .object({
      count: z.int(),
      axes: z.int(),
      at: numbers,
      spots: numbers,
      links: numbers,
      arrows: numbers,
      has_more_links: z.boolean().optional(),
    })
    .optional(),
});

const value = z.custom<LuaValue>();

/** One body, at one tick. */
export const Portrait = z.object({
  id: z.int(),
  name: luaText,
  kind: z.string(),
  alive: z.boolean(),
  has_left: z.unknown().transform(Boolean).optional(),
  called: luaText.optional(),
  profile: luaText.optional(),
  persona: luaText.optional(),
  mind: luaText.optional(),
  model: luaText.optional(),
  player: z.boolean().optional(),
  /** The full name of the innermost place that it is in. */
  place: luaText.optional(),
  has_habit: z.boolean(),
  sight: z.number(),
  at: numbers,
  /** The same in words, where coordinates would say little. */
  where: luaText.optional(),
  /** On a graph, where each link from there leads. */
  exits: z.array(luaText),
  /** Whom it is linked to in each named network. A long list of names is cut short. */
  networks: z.array(
    z.object({ name: z.string(), count: z.int(), names: z.array(luaText), hidden: z.boolean().optional() }),
  ),
  state: z.array(
    z.object({
      name: z.string(),
      value: value.optional(),
      meter: z.object({ min: z.number(), max: z.number(), unit: luaText.optional() }).optional(),
      hidden: z.boolean().optional(),
    }),
  ),
  doing: z.object({ step: value, is_planned: z.boolean() }).optional(),
  /** The steps in its mailbox. */
  plan: z.array(value),
  holds: z.array(z.string()),
  effects: z.array(z.string()),
});

export type Looks = z.infer<typeof Looks>;
export type Scene = z.infer<typeof Scene>;
export type Portrait = z.infer<typeof Portrait>;
