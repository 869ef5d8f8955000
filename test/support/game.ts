// The example game in Chromium, played as a person would: by what the page shows, and never by a wait of fixed length.
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { createLogger, createServer, type Logger } from "vite";
import { expect, onTestFinished } from "vitest";
import { executablePath } from "../../scripts/chromium.mjs";
import { ROOT } from "./scratch.js";

export const LOCAL = { host: "127.0.0.1", port: 0 };
const MAP_WIDTH = 34;

/** Copies the game into a project that has installed Moonvale. */
export function copyGame(root: string): string {
  cpSync(join(ROOT, "examples", "browser"), root, { recursive: true });
  mkdirSync(join(root, "node_modules"), { recursive: true });
  symlinkSync(join(ROOT, "node_modules", "comlink"), join(root, "node_modules", "comlink"), "junction");
  return root;
}

/** A logger for Vite that fails the test if it warns, or finds a dependency so late that it reloads the page. */
export function strictLogger(): Logger {
  const complaints: string[] = [];
  // How long a build took says only how busy the machine is.
  const complain = (text: string): void => {
    if (!text.includes("[PLUGIN_TIMINGS]")) complaints.push(text);
  };
  onTestFinished(() => expect(complaints).toEqual([]));
  const info = (text: string): void => {
    if (/optimized|reloading/.test(text)) complain(text);
  };
  return { ...createLogger("silent"), info, warn: complain, warnOnce: complain, error: complain };
}

export async function devServer(root: string): Promise<string> {
  const server = await createServer({ root, customLogger: strictLogger(), server: LOCAL });
  onTestFinished(() => server.close());
  await server.listen();
  return server.resolvedUrls!.local[0]!;
}

export class Playing {
  private constructor(readonly page: Page) {}

  /** A warning or an error in the page fails the test, as does a call on any origin but its own and `modelServer`. */
  static async at(address: string, modelServer = address): Promise<Playing> {
    const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const complaints: string[] = [];
    page.on("pageerror", ({ message }) => complaints.push(message));
    page.on("console", (line) => /warning|error/.test(line.type()) && complaints.push(line.text()));
    page.on("request", (request) => {
      if (![address, modelServer].some((each) => request.url().startsWith(each))) complaints.push(request.url());
    });
    onTestFinished(async () => {
      await browser.close();
      expect(complaints).toEqual([]);
    });
    await page.goto(address);
    const playing = new Playing(page);
    await playing.sees("3 coins");
    return playing;
  }

  sees(text: string): Promise<void> {
    return this.page.getByText(text).waitFor();
  }

  /** Presses a button, and waits for what should follow. */
  async press(name: string, then: string): Promise<void> {
    await this.page.getByRole("button", { name }).click();
    await this.sees(then);
  }

  async walkTo(x: number, y: number): Promise<void> {
    const canvas = this.page.locator("canvas");
    const cell = (await canvas.boundingBox())!.width / MAP_WIDTH;
    await canvas.click({ position: { x: (x + 0.5) * cell, y: (y + 0.5) * cell } });
  }
}
