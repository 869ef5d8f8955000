import { createInterface } from "node:readline";
import { MoonvaleError, type Review } from "../../index.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { note, say } from "../output.js";
import { numberFlag } from "../settings.js";

async function show(review: Review, code: string, at: number | undefined): Promise<void> {
  const { text, printed } = await review.evaluate(code, at);
  say(...printed, ...(printed.length > 0 && text === "nil" ? [] : [text]));
}

export default async function debug(name: string, code: string | undefined, flags: Flags): Promise<number> {
  const at = numberFlag(flags, "at", 0);
  return withHost(flags, async (host) => {
    const review = await host.review(name);
    if (code !== undefined) return show(review, code, at).then(() => 0);
    const moment =
      at === undefined && review.failure
        ? `as this left it: ${review.failure}`
        : `at tick ${at ?? (await review.lastTick())}`;
    note(`The world ${moment}`, "Type Lua, such as w.state or w:bodies(), and quit to leave.");
    const lines = createInterface({ input: process.stdin, ...(process.stdin.isTTY && { output: process.stdout }) });
    let hasFailed = false;
    lines.prompt();
    for await (const line of lines) {
      if (/^\s*(quit|exit)\s*$/i.test(line)) break;
      await (line.trim() ? show(review, line, at) : Promise.resolve()).catch((error: unknown) => {
        if (!(error instanceof MoonvaleError)) throw error;
        note(`error: ${error.message}`);
        hasFailed = true;
      });
      lines.prompt();
    }
    lines.close();
    return Number(hasFailed && !process.stdin.isTTY);
  });
}
