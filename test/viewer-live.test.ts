// Taking part from the page, against a real Ollama with the model of scripts/tiny-model.mjs.
import { expect } from "vitest";
import { ollama } from "../src/index.js";
import { needs } from "./support/needs.js";
import { address, hasModel, MODEL } from "./support/tiny-model.js";
import { button, hasChromium, pageAt, playToTheEnd, shows, viewed } from "./support/viewer.js";

const test = needs(`Chromium, and Ollama with ${MODEL}`, hasChromium && hasModel);

// At temperature 0 random weights repeat one token until the server gives up.
const role = { name: MODEL, temperature: 1, max_tokens: 700 };
const served = () =>
  viewed({
    servers: [ollama(address!)],
    models: { hero: role, small: role, embedding: null, context_tokens: 8192 },
    thought: { recent_rows: 2, recall_rows: 2 },
  });

test("a seated game of werewolf is played to its end", async () => {
  const { host, viewer } = await served();
  const run = await host.found("werewolf", { live: true });
  const watch = viewer.watch(run, { hz: 0 });
  await watch.offerSeat();
  void watch.play();
  const page = await pageAt(viewer.url);
  await button(page, "Take part").click();
  await page.locator(".player-form").or(button(page, "Watch from the start")).first().waitFor();
  await playToTheEnd(page, run);
  await button(page, "Watch from the start").waitFor();
  expect((await run.onlooker.proposals({ ok: true })).filter(({ model }) => model === MODEL).length).toBeGreaterThan(5);
}, 180_000);

test("a villager answers what you say, and the answer leads to its prompt", async () => {
  const { host, viewer } = await served();
  const run = await host.found("village", { live: true, lockstep: true, params: { roll: "3" } });
  void viewer.watch(run, { hz: 100 }).play();
  const page = await pageAt(viewer.url);
  await button(page, "Take part").click();
  await page.getByPlaceholder("Your words").fill("Good evening.");
  await page.getByLabel("to", { exact: true }).selectOption({ label: "Rusk" });
  await button(page, "Say").click();
  const reply = page.locator(".story li", { hasText: "Rusk to you" }).last();
  await reply.waitFor();
  await button(page, "Look behind the curtain").click();
  await button(reply, "Why?").click();
  await shows(page.locator(".prompt pre")).toContain("Good evening.");
}, 180_000);
