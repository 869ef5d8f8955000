// Maps from the Tiled editor, which writes the files for these tests itself.
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Run } from "../src/index.js";
import { withTilesUnpacked } from "../src/protocol/tiled-layers.js";
import { RUNTIME_NAMES, runtimeNamed } from "../src/runtime/runtimes.js";
import { cases } from "./support/fuzz.js";
import { needs } from "./support/needs.js";
import { plain } from "./support/plain-lua.js";
import { moonvale, scratch, testHost } from "./support/scratch.js";
import { exported, FORMATS, hasTiled, INN, INN_WORLD, withTiled } from "./support/tiled.js";

type Files = Record<string, string>;
type Some<T> = [T, T, T];
type Shape = { x: number; template: string; properties: Some<{ value: unknown }> };
type WrittenMap = {
  layers: Some<{ name: string; width: number; compression: string; data: string; objects: Some<Shape> }>;
};

const found = async (files: Files, world = INN_WORLD): Promise<Run> =>
  (await testHost()).found(scratch({ ...files, "world.lua": world }));
const cells = async (run: Run, ...words: string[]): Promise<string[]> =>
  (await run.command(1, "cells", words)).text!.split(" ");

const GROUND = ["#######...", "#..#..#...", "#.....#...", "#..#..#...", "#######...", "...~~~#...", "......#.#."];
const withEveryLua = needs(
  "Tiled and every Lua",
  hasTiled && RUNTIME_NAMES.every((name) => !runtimeNamed(name).whyMissing?.()),
);

for (const format of FORMATS) {
  for (const infinite of [0, 1]) {
    withTiled(
      `layers in ${format}${infinite ? ", in chunks," : ""} give the walls and ground that were drawn`,
      async () => {
        const files = await exported(INN.replace('infinite="0"', `infinite="${infinite}"`), format);
        const [first] = JSON.parse(files["maps/map.tmj"]!).layers;
        expect(first.compression || first.encoding || "csv").toBe(format);
        expect("chunks" in first).toBe(infinite === 1);
        const run = await found(files);
        expect(await cells(run)).toEqual(GROUND);
        expect(await run.body("Ann")).toMatchObject({ x: 5, y: 6, coins: 3 });
      },
    );
  }
}

withTiled("shapes become places, doors and objects, with their properties", async () => {
  for (const options of [[], ["--embed-tilesets", "--detach-templates"]]) {
    const files = await exported(INN, "csv", ...options);
    const run = await found(
      options[0] ? { "maps/map.tmj": files["maps/map.tmj"]! } : files,
      INN_WORLD.replace(
        /it:kind\(\{/,
        `it:input({ name = "enter", run = function(w) w:place(w:body(1), 2, 2) end })\n$&`,
      ),
    );
    expect((await cells(run, "loft")).slice(0, 5).join(" ")).toBe(
      ".......... ....oo.... ....oo.... ....oo.... ..........",
    );
    expect((await cells(run, "pond")).map((row) => row.slice(7))).toEqual([
      ".o.",
      "ooo",
      "ooo",
      "ooo",
      ".o.",
      "...",
      "...",
    ]);
    expect((await cells(run, "plot")).slice(5).map((row) => row.slice(0, 3))).toEqual(["oo.", "o.."]);
    expect(await run.state()).toEqual({ season: "spring" });
    expect((await run.reading("Ann")).view).toBe("Places that you know: The Hëron (an inn); pond; plot; taproom.");
    await run.send("enter");
    await run.advance(1);
    expect((await run.reading("Ann")).view).toMatch(
      /^You are in the taproom, in The Hëron\. .*; loft.* Near you: the front door is closed; .*the barrel is full; the lamp is lit, oil 0.5\.$/,
    );
  }
});

withTiled("a map's hash goes by what is drawn, and not by its format or its file's name", async () => {
  const spaceOf = async (files: Files, world?: string) =>
    (await (await found(files, world)).inspect()).families.find(({ name }) => name === "space")!;
  const files = await exported(INN, "zlib");
  const space = await spaceOf(files);
  expect(JSON.stringify(space.declarations).length).toBeLessThan(300);
  const { "maps/map.tmj": packed, ...sets } = await exported(INN, "zstd");
  expect(await spaceOf({ ...sets, "maps/inn.tmj": packed! }, INN_WORLD.replace("map.tmj", "inn.tmj"))).toEqual(space);
  expect((await spaceOf(await exported(INN.replace("3,2,3", "3,3,2"), "zlib"))).hash).not.toBe(space.hash);
});

const MOST = 20;
const tile = fc.record({
  x: fc.integer({ min: -MOST, max: MOST }),
  y: fc.integer({ min: -MOST, max: MOST }),
  flips: fc.nat(7),
});

withTiled("an infinite map is as large as its tiles, wherever they lie and however they are flipped", async () => {
  const samples = fc.sample(
    fc.uniqueArray(tile, { minLength: 2, maxLength: 30, selector: ({ x, y }) => `${x} ${y}` }),
    cases(5),
  );
  for (const [i, tiles] of samples.entries()) {
    const chunks = tiles.map(
      ({ x, y, flips }) => `<chunk x="${x}" y="${y}" width="1" height="1">${flips * 2 ** 29 + 2}</chunk>`,
    );
    const files = await exported(
      `<map orientation="orthogonal" width="5" height="5" tilewidth="8" tileheight="12" infinite="1">
        <tileset firstgid="1" name="set" tilewidth="8" tileheight="12" tilecount="2" columns="0"><tile id="0"/><tile id="1"/></tileset>
        <layer name="Rocks" width="5" height="5"><data encoding="csv">${chunks.join("")}</data></layer></map>`,
      FORMATS[i % FORMATS.length]!,
    );
    const run = await found(
      files,
      `local world = require("world")
      local map = world.tiled("maps/map.tmj", { walls = "Rocks" })
      local it = world.new({ name = "rocks", space = { type = "grid", map = map } })
      it:setup(function(w)
        w.state.walls, w.state.gid = {}, 0
        for cell = 0, w.width * w.height - 1 do
          local x, y = cell % w.width, math.floor(cell / w.width)
          w.state.gid = math.max(w.state.gid, map.layers[1].tiles[cell + 1])
          if not w:inside(x, y) then table.insert(w.state.walls, { x = x + map.left, y = y + map.top }) end
        end
      end)
      return it`,
    );
    const walls = tiles.map(({ x, y }) => ({ x, y })).sort((a, b) => a.y - b.y || a.x - b.x);
    expect(await run.state()).toEqual({ walls, gid: 2 });
    expect(run.world.width).toBe(Math.max(...walls.map(({ x }) => x)) - Math.min(...walls.map(({ x }) => x)) + 1);
  }
});

withEveryLua("a world on a packed map is the same on every Lua, and after a save", async () => {
  const cwd = scratch({ ...(await exported(INN, "zstd")), "world.lua": INN_WORLD });
  const { code, stdout, stderr } = await moonvale(["check", "world.lua", "--runtimes", "all", "--ticks", "30"], {
    cwd,
  });
  expect(code, stdout + stderr).toBe(0);
});

withEveryLua("a plain Lua program reads layers in CSV as a host does, and refuses the others by name", async () => {
  const folder = scratch({ ...(await exported(INN, "csv")), "world.lua": INN_WORLD });
  const run = await (await testHost()).found(folder, { seed: 7 });
  await run.advance(30);
  expect(await run.body("Ann")).toMatchObject({ x: 4, y: 1 });
  const digest = await run.digest();
  for (const lua of ["lua5.4", "luajit"])
    expect(await plain(lua, "test/support/plain-digest.lua", folder, "30")).toBe(`${digest} ${digest}`);
  const packed = scratch({ ...(await exported(INN, "zlib")), "world.lua": INN_WORLD });
  await expect(plain("lua5.4", "test/support/plain-digest.lua", join(packed, "world.lua"), "2")).rejects.toThrow(
    /map\.tmj:\d+: layer "Ground" is in zlib, which only a host can unpack\. In Tiled, set the map's Tile Layer Format to CSV/,
  );
});

withTiled("what cannot be read is refused by name", async () => {
  const files = await exported(INN, "gzip");
  const edited = (edit: (map: WrittenMap) => unknown): Files => {
    const map = JSON.parse(files["maps/map.tmj"]!);
    edit(map);
    return { ...files, "maps/map.tmj": JSON.stringify(map, null, 1) };
  };
  const things = (map: WrittenMap) => map.layers.find(({ name }) => name === "Things")!.objects;
  const refusals: [Files, RegExp][] = [
    [await exported(INN.replace("orthogonal", "isometric"), "csv"), /this map is isometric, and only an orthogonal/],
    [await exported(INN.replace("land.tsj", "land.tsx"), "csv"), /tileset "sets\/land.tsx" is XML.*--embed-tilesets/],
    [{ "maps/map.tmj": files["maps/map.tmj"]! }, /tileset "maps\/sets\/land.tsj" is missing/],
    [{ "maps/map.tmj": files["maps/sets/land.tsj"]! }, /"maps\/map.tmj" is no Tiled map/],
    [edited((map) => (map.layers[0].compression = "lzma")), /layer "Ground" cannot be read: its compression is "lzma"/],
    [
      edited((map) => (map.layers[0].data = map.layers[0].data.slice(0, 24))),
      /"Ground" cannot be read: .* not the 70 tiles/,
    ],
    [edited((map) => (map.layers[0].width = 9)), /"Ground" cannot be read: .* not the 63 tiles/],
    [edited((map) => (map.layers[0].width = 1e6)), /over 4 million cells/],
    [edited((map) => (things(map)[1].x = 900)), /object "taproom" lies off the map/],
    [edited((map) => (things(map)[2].properties[0].value = "no")), /object "loft": known must be true or false/],
    [edited((map) => (things(map)[0].template = "lamp.tx")), /template "lamp.tx" is XML.*--detach-templates/],
  ];
  for (const [given, message] of refusals) await expect(found(given)).rejects.toThrow(message);
  await expect(found(files, INN_WORLD.replace('"collides"', '"colides"'))).rejects.toThrow(/Did you mean "collides"/);
  for (const map of ['world.data("maps/map.tmj")', '"maps/map.tmj"'])
    await expect(found(files, INN_WORLD.replace("map = map", `map = ${map}`))).rejects.toThrow("with world.tiled");
  await expect(found(files, INN_WORLD.replace(".tmj", ".tmx"))).rejects.toThrow(/world.lua:2: "maps\/map.tmx" is XML/);
});

test("a layer that unpacks to far more than its size is refused, and other JSON is let be", async () => {
  const data = gzipSync(Buffer.alloc(2 ** 22)).toString("base64");
  const layer = { width: 2, height: 2, encoding: "base64", compression: "gzip", data };
  const { layers } = JSON.parse(await withTilesUnpacked(JSON.stringify({ type: "map", layers: [layer] })));
  expect(layers).toEqual([{ ...layer, unreadable: expect.stringContaining("not the 4 tiles") }]);
  const other = JSON.stringify({ layers: [layer] }, null, 2);
  expect(await withTilesUnpacked(other)).toBe(other);
});
