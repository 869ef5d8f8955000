// Retakes the pictures in docs/. Given a folder, it photographs every bundled world into that instead, light and dark.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { createServer } from "vite";
import { bundledWorlds, createHost } from "../dist/index.js";
import { openViewer } from "../dist/viewer/index.js";
import { executablePath } from "./chromium.mjs";

const [ROOT, folder] = [fileURLToPath(new URL("..", import.meta.url)), process.argv[2]];
const SETTLE_MS = 700;

const host = await createHost();
const [viewer, browser] = [await openViewer(host, { port: 0 }), await chromium.launch({ executablePath })];
const page = await browser.newPage({ viewport: { width: 1360, height: 840 }, deviceScaleFactor: 1.25 });

async function photograph(run, tick, place, path) {
  const watch = viewer.watch(run);
  await watch.advance(tick - 1, { hz: 0 });
  await page.goto(`${viewer.url}#run=${run.id}&${place}`);
  await page.locator(`[title="${run.id}"]`).waitFor();
  // One tick in view gives the bodies a heading.
  await watch.advance(1);
  await page.waitForTimeout(SETTLE_MS);
  await page.evaluate("document.activeElement.blur()");
  await page.screenshot({ path });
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
  for (const world of folder ? bundledWorlds() : []) {
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await photograph(await host.found(world), 15, "", join(folder, `${world}-${colorScheme}.png`));
    }
  }
  if (!folder) {
    const run = await host.found("village", { from: join(ROOT, "exemplars", "bandit.tape"), replayInputs: true });
    await photograph(run, 62, "tab=decisions&decision=27", join(ROOT, "docs", "viewer.png"));
    const town = await host.found("town", { from: join(ROOT, "exemplars", "town.tape") });
    await photograph(town, 8225, "", join(ROOT, "docs", "town.png"));
    await photographGame(join(ROOT, "docs", "gull-harbour.png"));
  }
} finally {
  await browser.close();
  await viewer.close();
  await host.close();
}
