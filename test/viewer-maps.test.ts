// The viewer's picture of places, doors and walls, as a map changes.
import { expect } from "vitest";
import { scratch } from "./support/scratch.js";
import { eventually, inChromium, pageAt, painted, shows, viewed } from "./support/viewer.js";
import { worldOf } from "./support/worlds.js";

const DOOR = [200, 10, 120];

const HUT = worldOf(
  `{ type = "grid", map = { "###..", "#HD.m", "###.." }, legend = { H = "hut", D = "door", m = "mud" } }`,
  `it:door({ name = "door", colour = "rgb(${DOOR.join()})" })
  it:place({ name = "hut", fill = true })
  it:ground({ name = "mud", cost = 3 })
  it:rule({ run = function(w)
    if w.tick == 1 then w:object("door").open = false end
    if w.tick == 2 then w:build_wall({ 4, 0 }) end
  end })`,
);

inChromium(
  "a door is painted as it closes and a wall as it is built, and the pointer names what it is on",
  async () => {
    const { host, viewer } = await viewed();
    const watch = viewer.watch(await host.found(scratch({ "world.lua": HUT })));
    await watch.advance(1, { hz: 0 });
    const page = await pageAt(viewer.url);
    await shows(page.getByRole("list", { name: "Legend" })).toContain("mud ×3");
    await eventually(async () => (await painted(page, DOOR, 0)).area).toBeGreaterThan(0);
    const ajar = (await painted(page, DOOR, 0)).area;

    await watch.advance(1, { hz: 0 });
    await eventually(async () => (await painted(page, DOOR, 0)).area).toBeGreaterThan(2 * ajar);
    const door = await painted(page, DOOR, 0);
    await page.mouse.move(door.x, door.y);
    await shows(page.locator(".tip")).toContain("door: closed");
    await page.mouse.move(door.x - 2 * Math.sqrt(door.area), door.y);
    await shows(page.locator(".tip")).toContain("hut");

    const ground = (): Promise<string> =>
      page
        .locator(".map canvas")
        .first()
        .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    const before = await ground();
    await watch.advance(1, { hz: 0 });
    await eventually(async () => (await ground()) === before).toBe(false);
    expect((await watch.run.onlooker.scene()).terrain!.walls).toBe("### #" + "# #  " + "###  ");
  },
);
