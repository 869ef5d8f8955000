// A world explains itself, and its charts tell the truth.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { bundledWorlds } from "../src/index.js";
import { sampler } from "../src/viewer/samples.js";
import { scratch, testHost } from "./support/scratch.js";
import { eventually, inChromium, openTab, pageAt, shows, viewed } from "./support/viewer.js";

const worldOf = (body: string, keys = `space = { type = "aspatial" }`): string =>
  `local it = require("world").new({ name = "it", ${keys} })\n${body}\nreturn it`;
const folderOf = (body: string, keys?: string): string => scratch({ "world.lua": worldOf(body, keys) });

const GRID = `space = { type = "grid", width = 2, height = 1 }, state = { price = 1 }`;
const FARM = `it:field({ name = "grass", initial = 1 })
  it:kind({ name = "goat", count = 1, state = { milk = 0 } })
  it:meter({ name = "food", unit = "grams", initial = 1, max = 2 })
  it:measure("goats", function() return 1 end)`;

describe("labels", () => {
  test("every bundled world says what it is about", async () => {
    const host = await testHost();
    for (const name of bundledWorlds()) {
      const run = await host.found(name);
      expect(run.world.about, name).toMatch(/^[A-Z].{60,}\.$/);
      await run.close();
    }
  });

  test("they reach the description, with a meter's unit and an episode's endings", async () => {
    const labels = `it:episode({ ticks = 5 })
      it:labels({ fields = { grass = "hay" }, state = { milk = { values = { [0] = "dry", [false] = "none" } } },
        outcomes = { died = "No goats." } })`;
    const { world } = await (await testHost()).found(folderOf(`${FARM} ${labels}`, GRID));
    expect(world.labels).toMatchObject({
      measures: {},
      fields: { grass: { label: "hay" } },
      state: { milk: { values: { 0: "dry", false: "none" } }, food: { unit: "grams" } },
      outcomes: { died: { label: "No goats." }, retired: { label: "Time is up." } },
    });
  });

  test.each([
    [`measures = { gaots = "x" }`, `there is no measure "gaots". Did you mean "goats"?`],
    [`fields = { gras = "x" }`, `there is no field "gras". Did you mean "grass"?`],
    [`state = { pirce = "x" }`, `there is no state, meter or variable "pirce". Did you mean "price"?`],
    [`state = { milk = { uint = "x" } }`, `has no key "uint". Did you mean "unit"?`],
    [`measures = { goats = { body = true } }`, `the label of "goats" has no key "body"`],
    [`state = { milk = { values = { 3 } } }`, `the words for 1 must be some text`],
    [`state = { food = { unit = "kg" } }`, `meter "food" has the unit "grams" already`],
    [`outcomes = { "The end." }`, `a name in outcomes must be some text`],
    [`mesures = {}`, `Did you mean "measures"?`],
  ])("%s is refused at its line", async (labels, message) => {
    const founding = (await testHost()).found(folderOf(`${FARM}\nit:labels({\n${labels} })`, GRID));
    await expect(founding).rejects.toThrow("world.lua:7:");
    await expect(founding).rejects.toThrow(message);
  });

  test("a name need be in only one level", async () => {
    const levels = `it:level({ name = "bare", measures = { goats = false } })
      it:level({ name = "full", state = { rain = 0 } })
      it:labels({ measures = { goats = "herd" }, state = { rain = { unit = "mm" } } })`;
    const run = await (await testHost()).found(folderOf(`${FARM} ${levels}`, GRID), { params: { level: "bare" } });
    expect(run.world.labels.state["rain"]).toEqual({ unit: "mm" });
  });

  test("they move no hash, digest or reading, and are no patch to a save", async () => {
    const [host, world] = [await testHost(), folderOf(FARM, GRID)];
    const plain = await host.found(world);
    const labelled = `${FARM.replace("initial = 1", "initial = 1, shown = function() return 0 end")}
      it:labels({ fields = { grass = "hay" }, state = { milk = { label = "yield", unit = "pints" } } })`;
    writeFileSync(join(world, "world.lua"), worldOf(labelled, `${GRID}, about = "A goat."`));
    const loaded = await host.load(await plain.save(), { world });
    expect([loaded.world.about, loaded.patch]).toEqual(["A goat.", undefined]);
    expect((await loaded.inspect()).hash).toBe((await plain.inspect()).hash);
    expect(await loaded.digest()).toBe(await plain.digest());
    expect(await loaded.reading(1)).toEqual(await plain.reading(1));
  });

  test("wolf-sheep's map is shaded where the grass has grown", async () => {
    const run = await (await testHost()).found("wolf-sheep");
    await run.advance(30);
    const { low, high, shades } = (await run.onlooker.scene()).fields[0]!;
    expect([low, high, shades.replaceAll("0", "").length]).toEqual([0, 1, (await run.measures())["grass"]]);
  });

  test("a field that is shown as no number is a mistake", async () => {
    const world = folderOf(`it:field({ name = "grass", initial = 1, shown = function() end })`, GRID);
    const run = await (await testHost()).found(world);
    await expect(run.onlooker.scene()).rejects.toThrow(/world.lua:2: .*`shown` returns must be a number/);
  });
});

describe("the ticks before the first sample", () => {
  test("are read as a run grows, and leave its log and its counters alone", async () => {
    const counter = `it:rule({ run = function(w) w.state.n = w.state.n + 1 end })
      it:measure("n", function(w) local n = w.state.n w.state.n = 0 return n end)`;
    const host = await testHost();
    const run = await host.found(folderOf(counter, `space = { type = "aspatial" }, state = { n = 0 }`));
    const samplesOf = sampler(host);
    await run.advance(3);
    expect((await samplesOf(run.id, 100))["n"]!.steps[0]).toBe(0);
    await run.advance(197);
    const { steps, values } = (await samplesOf(run.id, 100))["n"]!;
    expect(steps).toEqual([...new Set(steps)].sort((a, b) => a - b));
    expect([steps.includes(4), steps.slice(-2)]).toEqual([true, [100, 200]]);
    expect(values).toEqual(steps.map((tick) => Math.min(tick, 100)));
    expect((await host.samples(run.id))["n"]).toEqual({ steps: [100, 200], values: [100, 100] });
  });

  test("leave out a tick at which a measure has no value", async () => {
    const host = await testHost();
    const run = await host.found(folderOf(`it:measure("rate", function(w) return w.tick > 0 and 1 or nil end)`));
    await run.advance(100);
    expect((await sampler(host)(run.id, 100))["rate"]!.steps[0]).toBe(2);
  });

  test("show Schelling's town sorting itself", async () => {
    const host = await testHost();
    const run = await host.found("schelling");
    await run.advance(100);
    const { values } = (await sampler(host)(run.id, 100))["happy"]!;
    expect([values[0], values.at(-1)]).toEqual([0, 1000]);
  });
});

/** A page on a run that is over. */
async function stored(world: string, ticks: number, at = "", options?: BrowserContextOptions): Promise<Page> {
  const { host, viewer } = await viewed();
  const run = await host.found(world);
  await run.advance(ticks);
  await run.close();
  return pageAt(`${viewer.url}#run=${run.id}${at}`, options);
}

/** Opens the charts. Each canvas then keeps, in `data-texts`, the texts that were last drawn on it. */
async function charts(page: Page, tab = "Charts"): Promise<(name: string) => Locator> {
  await page.evaluate(() => {
    const context = CanvasRenderingContext2D.prototype;
    const { fillText, clearRect } = Object.getOwnPropertyDescriptors(context);
    context.clearRect = function (...args) {
      this.canvas.dataset["texts"] = "";
      clearRect.value!.apply(this, args);
    };
    context.fillText = function (...args) {
      this.canvas.dataset["texts"] += `${args[0]}|`;
      fillText.value!.apply(this, args);
    };
  });
  await openTab(page, tab);
  return (name) => page.getByRole("figure", { name, exact: true });
}
const captionOf = (chart: Locator) => shows(chart.locator("figcaption"));
const axesOf = (chart: Locator) => eventually(() => chart.locator("canvas").getAttribute("data-texts"));

inChromium("a caption reads the tick on show, and says when its sample is older", async () => {
  const page = await stored("evacuation", 300, "&tick=10");
  const inside = (await charts(page))("inside");
  await captionOf(inside).toBe("inside55 people");
  await page.getByRole("slider").fill("12");
  await captionOf(inside).toBe("inside55 people at tick 10");
});

inChromium("the fishery reads without its code, and is charted from its start", async () => {
  const page = await stored("fishery", 100, "&tick=0");
  await shows(page.locator(".room .tiles div")).toBe(
    "fish in the lake100 tons\nnext to speakno one: all fish\nmonths fished0",
  );
  const chart = await charts(page);
  await captionOf(chart("total catch")).toBe("total catch0 tons");
  await axesOf(chart("total catch")).toMatch(/^tick\|0\|.*\|tons\|0\|.*600\|$/);
  await axesOf(chart("inequality")).toMatch(/60\|0\|1\|$/);
  await page.getByRole("slider").fill("5");
  await shows(page.locator(".room .tiles div")).toContain("next to speakEir");
  await shows(page.locator(".room tr")).toMatch(/^Bodycaught so farDoingLast said\n.*Ada10 tons/);
});

inChromium("no two marks of an axis read alike, and a track has its label and unit", async () => {
  const world = folderOf(
    `it:kind({ name = "goat", count = 1, state = { kg = 40 }, track = "kg" })
    it:measure("near", function(w) return 1000 + w.tick / 10 end)
    it:measure("tiny", function(w) return w.tick / 1e6 end)
    it:measure("huge", function(w) return w.tick * 1e6 end)
    it:labels({ state = { kg = { label = "weight", unit = "kilos" } } })`,
    `space = { type = "aspatial" }, measure_every = 1`,
  );
  const page = await stored(world, 2);
  const chart = await charts(page);
  await axesOf(chart("near")).toBe("tick|0|1|2|1,000|1,000.1|1,000.2|");
  await axesOf(chart("tiny")).toBe("tick|0|1|2|0|0.0000005|0.000001|0.0000015|0.000002|");
  await axesOf(chart("huge")).toBe("tick|0|1|2|0|500K|1M|1.5M|2M|");
  await page.locator(".room .who").click();
  await captionOf(chart("weight")).toBe("weight40 kilos");
  await axesOf(chart("weight")).toContain("|kilos|");
});

inChromium("a table has every column, and all fit on a phone", async () => {
  const names = Array.from({ length: 12 }, (_, i) => `stock_${String.fromCodePoint(97 + i)}`);
  const world = folderOf(
    `it:kind({ name = "shop", count = 2, state = { ${names.map((name) => `${name} = 1234`).join()}, open = false } })
    it:labels({ state = { stock_l = { label = "<b>last</b>", unit = "jars" } } })`,
  );
  const page = await stored(world, 1, "", { viewport: { width: 360, height: 740 } });
  await shows(page.locator(".room thead")).toMatch(/^Bodyopenstock a.*stock k<b>last<\/b>Doing$/);
  await shows(page.locator(".room tbody tr").first()).toMatch(/no(1,234){12} jars$/);
  const overflow = await page.locator(".room .card").evaluate((card) => card.scrollWidth - card.clientWidth);
  expect(overflow).toBe(0);
});
