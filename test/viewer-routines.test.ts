// Lists, routines and tracks in the viewer's page.
import { expect } from "vitest";
import { worldWith } from "./support/scratch.js";
import { button, eventually, inChromium, openTab, pageAt, shows, viewed } from "./support/viewer.js";

const MARKET = `
it:verb({ name = "rest", ticks = 3, run = function(me) me.coins = me.coins + 1 end })
it:verb({ name = "pay", args = { to = { type = "list", of = "body", max = 2 }, sums = { type = "list", of = "integer", default = { 4 } } } })
it:routine({ name = "idle", steps = { "rest", "rest", { wait = 30 }, { verb = "pay", to = { "Bo" } } } })
it:law({ { never = "pay" } })
it:kind({ name = "trader", sight = 20, state = { coins = 0 }, track = "coins" })
it:setup(function(w) for _, name in ipairs({ "Ada", "Bo", "Cy" }) do w:spawn("trader", { name = name }) end end)`;

async function market() {
  const { host, viewer } = await viewed();
  const run = await host.found(worldWith(MARKET, "measure_every = 2"));
  const watch = viewer.watch(run);
  await run.propose("Ada", [{ verb: "idle" }]);
  await watch.advance(10, { hz: 0 });
  return { run, watch, page: await pageAt(viewer.url) };
}

inChromium("a list is filled in an item at a time", async () => {
  const { run, page } = await market();
  await button(page, "Take part").click();
  await page.getByLabel("Verb").selectOption("pay");
  await button(page, "Add to to").click();
  expect(await button(page, "Add to to").isDisabled()).toBe(true);
  await page.getByLabel("to", { exact: true }).nth(1).selectOption({ label: "Cy" });
  await button(page, "Add to sums").click();
  await page.getByLabel("sums", { exact: true }).nth(1).fill("7");
  await button(page, "Do").click();
  await eventually(async () => JSON.parse((await run.ledger()).at(-1)!.proposal)).toEqual([
    { verb: "pay", to: [1, 3], sums: [4, 7] },
  ]);
});

inChromium(
  "a body shows its tracks and the steps left in its routine, and its decision shows how that ended",
  async () => {
    const { watch, page } = await market();
    await openTab(page, "Bodies");
    await button(page, /Ada/).first().click();
    await page.locator(".uplot").waitFor();
    await shows(page.getByRole("tabpanel")).toMatch(/idle[^]*pay[^]*Bo/);
    await button(page, /direct step/).click();
    await page.getByText("under way").waitFor();
    await watch.advance(40, { hz: 0 });
    await page.getByText(/step 4 of idle/i).waitFor();
    await page.getByText("refused when due").waitFor();
  },
);
