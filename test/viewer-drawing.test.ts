// What the viewer's map shows, and how it is steered, in Chromium.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import type { BrowserContextOptions, Page } from "playwright-core";
import { expect, test } from "vitest";
import { OpenRuns } from "../src/viewer/open-runs.js";
import { tiles } from "../src/viewer/tiles.js";
import { scratch, testHost } from "./support/scratch.js";
import { button, eventually, inChromium, pageAt, painted, shows, tape, viewed } from "./support/viewer.js";
import { found, worldOf } from "./support/worlds.js";

const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];
const PHONE = { viewport: { width: 390, height: 780 } };

async function shown(files: Record<string, string | Uint8Array>, options?: BrowserContextOptions) {
  const { host, viewer } = await viewed();
  const watch = viewer.watch(await host.found(scratch(files)));
  return { watch, run: watch.run, page: await pageAt(viewer.url, options) };
}

async function seen(page: Page, rgb: number[], layer = 1) {
  await eventually(async () => (await painted(page, rgb, layer)).area).toBeGreaterThan(0);
  return painted(page, rgb, layer);
}

/** The red, green and blue of the ground at a point of the page. */
const groundAt = (page: Page, at: { x: number; y: number }): Promise<number[]> =>
  page
    .locator(".map canvas")
    .first()
    .evaluate((canvas: HTMLCanvasElement, { x, y }) => {
      const { left, top } = canvas.getBoundingClientRect();
      return Array.from(canvas.getContext("2d")!.getImageData(x - left, y - top, 1, 1).data).slice(0, 3);
    }, at);

/** Opens the page again, and gives a way to read every text that has since been painted on a canvas. */
async function lettering(page: Page): Promise<() => Promise<string[]>> {
  await page.addInitScript(`{
    const { fillText } = CanvasRenderingContext2D.prototype;
    window.texts = new Set();
    CanvasRenderingContext2D.prototype.fillText = function (...args) {
      texts.add(args[0]);
      fillText.apply(this, args);
    };
  }`);
  await page.reload();
  return () => page.evaluate<string[]>("[...texts]");
}

const LANE = [
  `{ type = "grid", map = { "#####.#####..", "#H..#.#H..#..", "#...#.#...#..", "##D##.##D##..", "............." },
    legend = { H = "home", D = "door" } }, moves = true, clock = { day_ticks = 24, start_hour = 12 }`,
  `it:door({ name = "door" })
  it:place({ name = "home", fill = true, separate = true })
  it:verb({ name = "doze", activity = "asleep", asleep = true, ticks = 50 })
  it:verb({ name = "sew", activity = "sewing", ticks = 50 })
  it:kind({ name = "sleeper", colour = "#ff0000", habit = function() return "doze" end })
  it:kind({ name = "tailor", colour = "#0000ff", habit = function() return "sew" end })
  it:kind({ name = "idler", colour = "#00ff00" })
  it:setup(function(w)
    w:spawn("sleeper", { name = "Ann", x = 2, y = 2 })
    w:spawn("tailor", { name = "Bo", x = 8, y = 2 })
    w:spawn("idler", { name = "Cy", x = 12, y = 2 })
  end)`,
] as const;

test("a scene says what each body is doing, and looking changes nothing", async () => {
  const run = await found(...LANE);
  await run.advance(2);
  const digest = await run.digest();
  expect((await run.onlooker.scene()).bodies.doing).toEqual([
    { body: 1, sort: "asleep", what: "asleep" },
    { body: 2, sort: "busy", what: "sewing" },
  ]);
  expect(await run.digest()).toBe(digest);
});

inChromium("outdoors is green and indoors is not, and by night only a room with someone awake is lit", async () => {
  const { watch, page } = await shown({ "world.lua": worldOf(...LANE) });
  const [asleep, awake, outside] = [await seen(page, RED), await seen(page, BLUE), await seen(page, GREEN)];
  const isGreen = ([red, green]: number[]): boolean => green! > red! + 15;
  expect([isGreen(await groundAt(page, outside)), isGreen(await groundAt(page, awake))]).toEqual([true, false]);

  await watch.advance(12, { hz: 0 });
  await eventually(async () => (await groundAt(page, asleep))[0]).toBeLessThan(120);
  expect((await groundAt(page, outside))[0]).toBeLessThan(120);
  expect((await groundAt(page, awake))[0]).toBeGreaterThan(180);
  await page.mouse.move(awake.x, awake.y);
  await shows(page.locator(".tip")).toContain("Bo: sewing · home 2");
});

inChromium("the pointer gives each field's value, and large values are told apart", async () => {
  const world = worldOf(
    `{ type = "grid", width = 5, height = 3 }`,
    `it:field({ name = "level", initial = function(_, x) return 1000 + x end })
    it:field({ name = "damp", initial = function(_, x) return 1000 + x / 8 end })
    it:kind({ name = "k", colour = "red" })
    it:setup(function(w) w:spawn("k", { x = 3, y = 1 }) end)`,
  );
  const { page } = await shown({ "world.lua": world });
  const { x, y } = await seen(page, RED);
  await shows(page.getByRole("list", { name: "Legend" })).toContain("level1,000–1,004damp1,000–1,000.5");
  await page.mouse.move(x, y);
  await shows(page.locator(".tip")).toMatch(/^k 1 · level: 1,003 · damp: about 1,000\.37\d · 3, 1$/);
});

inChromium("on a phone, villagers have names, and tiles have icons in place of letters", async () => {
  const { host, viewer } = await viewed();
  const village = viewer.watch(await host.found("village")).run;
  const page = await pageAt(viewer.url, PHONE);
  const texts = await lettering(page);
  const names = village.members.map(({ name }) => name);
  await eventually(async () => (await texts()).filter((text) => names.includes(text)).length).toBeGreaterThan(20);

  await page.goto(`${viewer.url}#run=${viewer.watch(await host.found("survival")).run.id}`);
  await eventually(texts).toContain("Agent1");
  expect((await texts()).filter((text) => text.length === 1)).toEqual([]);
});

inChromium("on a phone, a bubble keeps off your body, whichever side of the speaker you are on", async () => {
  const world = worldOf(
    `{ type = "grid", width = 20, height = 20 }`,
    `it:verb({ name = "say", speech = true, args = { text = { type = "text" } } })
    it:kind({ name = "crier", sight = 9, habit = function() return { verb = "say", text = ("Hear ye! "):rep(9) } end })
    it:kind({ name = "guest", colour = "red", sight = 9 })
    it:setup(function(w) w:spawn("crier", { name = "Cal", x = 10, y = 10 }) end)
    it:player(function(w) return w:spawn("guest", { name = "you", x = 10, y = 7 }) end)
    it:rule({ run = function(w) if w.tick == 2 then w:place(w:body("you"), { x = 10, y = 13 }) end end })`,
  );
  const { watch, run, page } = await shown({ "world.lua": world }, { ...PHONE, reducedMotion: "reduce" });
  await run.addPlayer();
  for (const side of ["below", "above"]) {
    await watch.advance(2, { hz: 0 });
    const bubble = page.locator(`.bubble[data-side=${side}]:visible`);
    await bubble.waitFor();
    const [{ y, height }, you] = [(await bubble.boundingBox())!, await seen(page, RED)];
    expect(Math.abs(y + height / 2 - you.y)).toBeGreaterThan(height / 2);
  }
});

inChromium("the camera follows a body, keeps that in the address, and lets go when dragged", async () => {
  const world = worldOf(
    `{ type = "grid", width = 100, height = 60 }`,
    `it:kind({ name = "k", colour = "red", tick = function(me, w) w:move(me, 1, 0) end })
    it:setup(function(w) w:spawn("k", { name = "Kit", x = 20, y = 20 }) end)`,
  );
  const { watch, page } = await shown({ "world.lua": world }, { reducedMotion: "reduce" });
  const start = await seen(page, RED);
  const { x, width } = (await page.locator(".map").boundingBox())!;
  const offCentre = async (): Promise<number> => Math.abs((await painted(page, RED)).x - x - width / 2);
  await page.mouse.click(start.x, start.y);
  await button(page, "Follow the chosen body").click();
  await eventually(offCentre).toBeLessThan(4);
  await eventually(() => page.url()).toContain("follow=1");

  await watch.advance(30, { hz: 0 });
  await page.reload();
  await eventually(offCentre).toBeLessThan(4);
  await page.mouse.move(200, 200);
  await page.mouse.down();
  await page.mouse.move(300, 200);
  await page.mouse.up();
  await eventually(() => page.url()).not.toContain("follow");
  await eventually(offCentre).toBeGreaterThan(90);
});

inChromium("following the story brings a speaker who is out of view into it", async () => {
  const { host, viewer } = await viewed();
  const run = await host.found("village", tape("bandit"));
  await viewer.watch(run).advance(57, { hz: 0 });
  const page = await pageAt(viewer.url, { reducedMotion: "reduce" });
  await page.locator(".bubble:visible").first().waitFor();
  const { x, y, width, height } = (await page.locator(".map").boundingBox())!;
  await page.mouse.move(x + width - 40, y + height - 120);
  await page.mouse.wheel(0, -2000);
  await eventually(() => page.locator(".bubble:visible").count()).toBe(0);
  await button(page, "Follow whoever speaks").click();
  await shows(page.locator(".bubble:visible")).toContain("Rusk to you");
  await eventually(() => page.url()).toContain("follow=story");
});

inChromium("holding a walk key keeps you walking", async () => {
  const { host, viewer } = await viewed();
  const world = worldOf(
    `{ type = "grid", width = 30, height = 3 }`,
    `it:verb({ name = "trudge", ticks = 10, every = 10, interruptible = true, args = { to = { type = "place" } },
      each = function(me, w, step) w:place(me, step.to) end })
    it:kind({ name = "k", colour = "red", sight = 3 })
    it:player(function(w) return w:spawn("k", { name = "you", x = 0, y = 1 }) end)`,
  );
  const run = await host.found(scratch({ "world.lua": world }));
  await run.addPlayer();
  void viewer.watch(run, { hz: 20 }).play();
  const page = await pageAt(viewer.url);
  await seen(page, RED);
  await page.evaluate(
    `setInterval(() => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "d", bubbles: true })), 30)`,
  );
  await eventually(async () => (await run.body("you")).x).toBeGreaterThanOrEqual(3);
  expect((await run.ledger()).length).toBeLessThanOrEqual(2 * (await run.body("you")).x! + 1);
});

/** A PNG of one row of pixels. */
function png(pixels: number[][]): Buffer {
  const word = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, data: Buffer): Buffer => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(pixels.length), word(1), Buffer.from([8, 2, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.from([0, ...pixels.flat()]))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

const FLIPPED = 2 ** 31;
const [GREY, PINK] = [
  [9, 9, 9],
  [255, 0, 255],
];

/** Its tiles are two pixels wide: red and green, all blue, all grey, and all pink. */
function tiledWorld(image = "../art/land.png") {
  const layer = (data: number[], visible: boolean) => ({
    type: "tilelayer",
    name: "l",
    width: 3,
    height: 1,
    data,
    visible,
  });
  const size = { tilewidth: 2, tileheight: 1 };
  const map = {
    type: "map",
    orientation: "orthogonal",
    width: 3,
    height: 1,
    ...size,
    tilesets: [{ firstgid: 1, name: "land", image, tilecount: 4, columns: 4, ...size }],
    layers: [
      layer([FLIPPED + 1, 2, 0], true),
      layer([3, 3, 3], false),
      { type: "objectgroup", name: "o", objects: [{ gid: 4, x: 4, y: 1, width: 2, height: 1 }] },
    ],
  };
  return {
    "world.lua": worldOf(`{ type = "grid", map = world.tiled("maps/map.tmj") }`, ""),
    "maps/map.tmj": JSON.stringify(map),
    "art/land.png": png([RED, GREEN, BLUE, BLUE, GREY, GREY, PINK, PINK]),
  };
}

inChromium("a Tiled map is drawn with its visible tiles, flipped as they are there", async () => {
  const { page } = await shown(tiledWorld());
  const across: number[] = [];
  for (const colour of [GREEN, RED, BLUE, PINK]) across.push((await seen(page, colour, 0)).x);
  expect(across).toEqual(across.toSorted((a, b) => a - b));
  expect((await painted(page, GREY, 0)).area).toBe(0);
});

inChromium("the legend says why a Tiled map is drawn without its tiles", async () => {
  const { page } = await shown(tiledWorld("lost.png"));
  await shows(page.getByRole("list", { name: "Legend" })).toContain('cannot read "maps/lost.png": it is missing');
});

test("the page is sent only images that the map names, from the world's folder, and of a bounded size", async () => {
  const host = await testHost();
  const elsewhere = join(scratch({ "far.png": png([RED]) }), "far.png");
  async function ask(named: string, image = `maps/${named}`): Promise<string> {
    const big = Buffer.concat([png([RED]), Buffer.alloc(8 * 2 ** 20)]);
    const folder = scratch({ ...tiledWorld(named), "maps/notes.png": "words", "maps/big.png": big });
    symlinkSync(elsewhere, join(folder, "maps/link.png"));
    const [openRuns, run] = [new OpenRuns(host), await host.found(folder)];
    openRuns.watch(run, {});
    return tiles(openRuns)
      .tileImage({ run: run.id, image })
      .finally(() => openRuns.close());
  }
  expect(await ask("../art/land.png", "art/land.png")).toBe(tiledWorld()["art/land.png"].toString("base64"));
  await expect(ask("other.png", "art/land.png")).rejects.toThrow("names no such image");
  await expect(ask(elsewhere, elsewhere)).rejects.toThrow("outside the world's folder");
  await expect(ask("link.png")).rejects.toThrow("outside the world's folder");
  await expect(ask("notes.png")).rejects.toThrow("it is no PNG");
  await expect(ask("big.png")).rejects.toThrow("over the limit of 8 MB");
});

inChromium("a body takes the colour of its state, and the legend counts those that have it", async () => {
  const source = `it:kind({ name = "cell", colour = "#00f", count = 3, state = { health = "well" } })
    it:rule({ run = function(w) w:bodies()[1].health = "sick" end })
    it:labels({ state = { health = { colours = { sick = "#f00" } } } })`;
  const { page, watch } = await shown({ "world.lua": worldOf('{ type = "grid", width = 9, height = 9 }', source) });
  await shows(page.locator(".legend")).toContain("sick 0");
  await watch.advance(1);
  await seen(page, RED!);
  await shows(page.locator(".legend")).toContain("sick 1");
});
