// A viewer and a page on it, for one test. A test file shares one Chromium.
import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { executablePath } from "../../scripts/chromium.mjs";
import type { HostOptions, Run } from "../../src/index.js";
import { openViewer } from "../../src/viewer/index.js";
import { needs } from "./needs.js";
import { CLI, ROOT, scratch, testHost } from "./scratch.js";

/** Only a hang should run into this, however busy the machine is. */
const PATIENCE_MS = 60_000;
const ADDRESS = /http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}/;

export const hasChromium = executablePath !== undefined;
export const inChromium = needs("Chromium", hasChromium);
export const tape = (name: string) => ({ from: join(ROOT, "exemplars", `${name}.tape`), replayInputs: true });
export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: PATIENCE_MS, interval: 25 });

let launching: Promise<Browser> | undefined;
afterAll(async () => (await launching)?.close());

/** The test fails if the page throws, breaks its content policy or asks for anything from elsewhere. */
export async function pageAt(url: string, options: BrowserContextOptions = {}, own = url): Promise<Page> {
  const browser = await (launching ??= chromium.launch({ executablePath }));
  const [page, strays] = [
    await browser.newPage({ viewport: { width: 1100, height: 700 }, ...options }),
    [] as string[],
  ];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => strays.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && strays.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin !== new URL(own).origin && strays.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(strays).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export async function viewed(options?: HostOptions) {
  const host = await testHost(options);
  const viewer = await openViewer(host, { port: 0 });
  onTestFinished(() => viewer.close());
  return { host, viewer };
}

/** Starts a program that serves the viewer, and waits for its address. */
export async function serving(command: string, args: string[], cwd = scratch()) {
  const child: ChildProcess = spawn(command, args, { cwd });
  const ended = new Promise<number | null>((resolve) => child.on("close", resolve));
  let output = "";
  for (const stream of [child.stdout!, child.stderr!]) stream.on("data", (bytes: Buffer) => (output += String(bytes)));
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  await eventually(() => output).toMatch(ADDRESS);
  return { child, ended, output: () => output, url: ADDRESS.exec(output)![0] };
}

export const viewCommand = (args: string[], cwd?: string) =>
  serving(process.execPath, [CLI, "view", ...args, "--port", "0"], cwd);

export const button = (within: Page | Locator, name: string | RegExp): Locator =>
  within.getByRole("button", { name, exact: true });
export const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
export const openTab = (page: Page, name: string): Promise<void> => page.getByRole("tab", { name }).click();
export const shows = (locator: Locator) => eventually(async () => (await locator.allTextContents()).join("\n"));
export const runShown = (page: Page): string => new URLSearchParams(new URL(page.url()).hash.slice(1)).get("run")!;
export const submit = (page: Page, name: string): Promise<void> => button(page.getByRole("dialog"), name).click();
export const tickShown = async (page: Page, nth = 0): Promise<number> =>
  Number(await page.locator(".viewport[data-tick]").nth(nth).getAttribute("data-tick"));

/** Answers each question of a game of turns with whatever its form offers first. */
export async function playToTheEnd(page: Page, run: Run): Promise<void> {
  const me = run.members.find(({ player }) => player)!.id;
  const isAsked = (): boolean => run.questions.some(({ body }) => body === me);
  while (run.outcome === undefined) {
    await eventually(() => isAsked() || run.outcome !== undefined).toBe(true);
    const { tick } = run;
    if (run.outcome !== undefined) return;
    await eventually(() => tickShown(page)).toBe(tick);
    for (const words of await page.getByPlaceholder("Your words").all()) await words.fill("It is not me.");
    const people = page.locator(".player-form select[name]");
    // The form offers everyone, and the world may not allow the first.
    for (let index = 0; run.tick === tick && isAsked(); index++) {
      const before = (await run.onlooker.proposals({ bodies: [me] })).length;
      if (await people.count()) await people.selectOption({ index });
      await button(page, /^(Say|Do)$/).click();
      await eventually(async () => (await run.onlooker.proposals({ bodies: [me] })).length).toBeGreaterThan(before);
    }
    await eventually(() => run.tick > tick || run.outcome !== undefined).toBe(true);
  }
}

/** Where on the page a colour is painted, and on how many pixels. Layer 0 is the ground, and 1 the bodies. */
export function painted(page: Page, rgb: number[], layer = 1): Promise<{ x: number; y: number; area: number }> {
  return page
    .locator(".map canvas")
    .nth(layer)
    .evaluate((canvas: HTMLCanvasElement, wanted) => {
      const { data, width } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
      let [x, y, area] = [0, 0, 0];
      for (let i = 0; i < data.length; i += 4)
        if (data[i] === wanted[0] && data[i + 1] === wanted[1] && data[i + 2] === wanted[2] && data[i + 3] === 255)
          [x, y, area] = [x + ((i / 4) % width), y + Math.floor(i / 4 / width), area + 1];
      const { left, top } = canvas.getBoundingClientRect();
      return { x: left + x / area, y: top + y / area, area };
    }, rgb);
}
