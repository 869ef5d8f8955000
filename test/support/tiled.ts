// Files that the Tiled editor itself has written, from the maps in test/tiled.
import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { needs } from "./needs.js";
import { ROOT, scratch } from "./scratch.js";

const OFFSCREEN = { ...process.env, QT_QPA_PLATFORM: "offscreen" };

export const hasTiled = spawnSync("tiled", ["--version"], { env: OFFSCREEN }).status === 0;
export const withTiled = needs("Tiled", hasTiled);

export const FORMATS = ["csv", "base64", "zlib", "gzip", "zstd"] as const;
export type Format = (typeof FORMATS)[number];

export const INN = readFileSync(join(ROOT, "test/tiled/inn.tmx"), "utf8");

/** Tiled's command line writes no templates. */
const LAMP = JSON.stringify({
  type: "template",
  object: {
    name: "lamp",
    type: "object",
    point: true,
    width: 0,
    height: 0,
    rotation: 0,
    visible: true,
    properties: [
      { name: "lit", type: "bool", value: false },
      { name: "oil", type: "float", value: 0.5 },
    ],
  },
});

/** Tiled writes every layer in the format of the last that it read, so an empty one is put at the end. */
function inFormat(tmx: string, format: Format): string {
  const compression = format === "csv" || format === "base64" ? "" : ` compression="${format}"`;
  const size = /width="\d+" height="\d+"/.exec(tmx)![0];
  const layer = `<layer id="99" name="Empty" ${size}><data encoding="base64"${compression}/></layer>`;
  return format === "csv" ? tmx : tmx.replace("</map>", `${layer}</map>`);
}

/** The map as `maps/map.tmj`, with the tileset and the template that it may use, by their names in a world's folder. */
export async function exported(tmx: string, format: Format, ...options: string[]): Promise<Record<string, string>> {
  const home = scratch();
  const cwd = join(home, "maps");
  mkdirSync(join(cwd, "sets"), { recursive: true });
  const env = { ...OFFSCREEN, HOME: home, XDG_CONFIG_HOME: home, XDG_RUNTIME_DIR: home };
  const tiled = (...args: string[]): Promise<unknown> => promisify(execFile)("tiled", args, { cwd, env });
  writeFileSync(join(cwd, "sets/lamp.tj"), LAMP);
  writeFileSync(join(cwd, "map.tmx"), inFormat(tmx, format));
  const names = ["maps/map.tmj", "maps/sets/lamp.tj"];
  if (tmx.includes("land.ts")) {
    writeFileSync(join(cwd, "sets/land.tsx"), readFileSync(join(ROOT, "test/tiled/land.xml")));
    await tiled("--export-tileset", "json", "sets/land.tsx", "sets/land.tsj");
    names.push("maps/sets/land.tsj");
  }
  await tiled(...options, "--export-map", "json", "map.tmx", "map.tmj");
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(home, name), "utf8")]));
}

export const INN_WORLD = `local world = require("world")
local map = world.tiled("maps/map.tmj", { walls = "collides" })
local it = world.new({ name = "inn", moves = true, space = { type = "grid", map = map, opaque = true } })
it:object({ name = "bed", state = { made = true } })
it:kind({
  name = "guest",
  sight = 4,
  state = { coins = 0 },
  habit = function(me, w)
    local door = w:object("front door")
    if door.open then return w:way(me, "bed") end
    return w:way(me, door) or { verb = "OPEN", door = door }
  end,
})
it:setup(function(w)
  w.state.season = map.properties.season
  for _, layer in ipairs(map.layers) do
    for _, object in ipairs(layer.objects or {}) do
      if object.class == "guest" then w:spawn("guest", { name = object.name, coins = object.properties.coins }, object) end
    end
  end
end)
it:command({ name = "cells", what = "draw a place", run = function(_, w, words)
  local rows = {}
  for y = 0, w.height - 1 do
    rows[y + 1] = ""
    for x = 0, w.width - 1 do
      local at = { x = x, y = y }
      local ground = not w:inside(at) and "#" or w:ground_at(at) and "~" or "."
      rows[y + 1] = rows[y + 1] .. (not words[1] and ground or w:is_at(at, words[1]) and "o" or ".")
    end
  end
  return table.concat(rows, " ")
end })
return it`;
