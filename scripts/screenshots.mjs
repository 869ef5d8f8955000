// Retakes the pictures in docs/. Given a folder, it photographs every bundled world into that instead, at the size of a
// desktop and of a phone, light and dark.
//   node scripts/screenshots.mjs [folder [world…]]
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { createServer } from "vite";
import { bundledWorlds, createHost } from "../dist/index.js";
import { openViewer } from "../dist/viewer/index.js";
import { executablePath } from "./chromium.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const [folder, ...named] = process.argv.slice(2);
const SIZES = { desktop: { width: 1360, height: 840 }, phone: { width: 390, height: 780 } };
const SETTLE_MS = 700;

const host = await createHost();
const [viewer, browser] = [await openViewer(host, { port: 0 }), await chromium.launch({ executablePath })];
const page = await browser.newPage({ viewport: SIZES.desktop, deviceScaleFactor: 1.25 });

async function show(run, tick, place = "") {
  const watch = viewer.watch(run);
  await watch.advance(tick - 1, { hz: 0 });
  await page.goto(`${viewer.url}#run=${run.id}&${place}`);
  await page.locator(`[title="${run.id}"]`).waitFor({ state: "attached" });
  // One tick in view gives the bodies a heading.
  await watch.advance(1);
}

async function photograph(path) {
  await page.waitForTimeout(SETTLE_MS);
  await page.evaluate("document.activeElement.blur()");
  await page.screenshot({ path });
}

async function photographWorld(world) {
  const run = await host.found(world);
  await show(run, 15);
  for (const [size, viewport] of Object.entries(SIZES)) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await photograph(join(folder, `${world}-${size}-${colorScheme}.png`));
    }
  }
  await run.close();
}

async function photographGame(path) {
  const server = await createServer({ root: join(ROOT, "examples", "browser"), server: { port: 0 } });
  const game = await browser.newPage({ viewport: { width: 1280, height: 650 } });
  await game.goto((await server.listen()).resolvedUrls.local[0]);
  await game.getByRole("button", { name: "Maren" }).click();
  await game.getByText("Maren has asked you").waitFor();
  await game.screenshot({ path });
  await server.close();
}

try {
  if (folder) for (const world of named.length > 0 ? named : bundledWorlds()) await photographWorld(world);
  else {
    const run = await host.found("village", { from: join(ROOT, "exemplars", "bandit.tape"), replayInputs: true });
    await show(run, 62, "tab=decisions&decision=27");
    await photograph(join(ROOT, "docs", "viewer.png"));
    await show(await host.found("town", { from: join(ROOT, "exemplars", "town.tape") }), 8225);
    await photograph(join(ROOT, "docs", "town.png"));
    await photographGame(join(ROOT, "docs", "gull-harbour.png"));
  }
} finally {
  await browser.close();
  await viewer.close();
  await host.close();
}
