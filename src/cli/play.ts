import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import {
  Console,
  createHost,
  describeSummary,
  LimitError,
  LuaError,
  MoonvaleError,
  type Run,
  TapeMismatch,
} from "../index.js";
import { castFrom } from "./cast.js";
import type { Flags } from "./flags.js";
import { headerOf, note, say } from "./output.js";
import { databaseOf, DEFAULT_DB, hostOptions, runOptions } from "./settings.js";
import { Terminal } from "./terminal.js";

const isQuit = (line: string): boolean => /^\s*(quit|exit)\s*$/i.test(line);

/** A mistake in a line is said, and play goes on. An error that has stopped the run is thrown. */
async function attempt(console: Console, line: string): Promise<void> {
  try {
    await console.enter(line);
  } catch (error) {
    const isFatal =
      error instanceof LimitError ||
      error instanceof TapeMismatch ||
      (error instanceof LuaError && error.tick !== undefined);
    if (isFatal || !(error instanceof MoonvaleError)) throw error;
    console.write(error.message);
  }
}

/** With no keyboard, the world runs only as each line asks, so the same lines give the same run. */
async function playPiped(run: Run): Promise<void> {
  const console = await Console.open(run, { write: say, patient: true });
  for await (const line of createInterface({ input: process.stdin })) {
    if (isQuit(line) || run.outcome !== undefined) break;
    console.write(`> ${line}`);
    await attempt(console, line);
  }
}

async function playAtKeyboard(run: Run, flags: Flags): Promise<void> {
  let terminal: Terminal | undefined;
  const console = await Console.open(run, {
    write: (line) => (terminal ? terminal.write(line) : say(line)),
    draft: (text) => terminal?.draft(text),
  });
  if (!console.question) await console.enter("look");
  say("The world is running. Type help for what you can do, and quit to leave.");

  const historyFile = flags.db === ":memory:" ? undefined : join(dirname(DEFAULT_DB), "history");
  const { lines } = (terminal = new Terminal((line) => console.complete(line), historyFile));
  const typed: string[] = [];
  let [isOpen, isBusy, wake] = [true, false, (): void => {}];
  lines.on("line", (line) => (isQuit(line) ? lines.close() : (typed.push(line), wake())));
  lines.on("close", () => ((isOpen = false), console.interrupt(), wake()));
  // Once the prompt has closed, the terminal is the shell's again, and a further Ctrl-C ends even a wait on a model.
  lines.on("SIGINT", () => (isBusy ? ((isBusy = false), console.interrupt()) : lines.close()));
  try {
    while (isOpen && run.outcome === undefined) {
      const line = typed.shift();
      isBusy = line !== undefined;
      if (line !== undefined) await attempt(console, line);
      else if (console.question) await new Promise<void>((resolve) => (wake = resolve));
      else await run.advance(1).then(() => console.toNextTurn());
    }
  } finally {
    lines.close();
  }
}

export default async function play(world = "village", flags: Flags): Promise<void> {
  const hasKeyboard = process.stdin.isTTY && process.stdout.isTTY;
  const options = runOptions(flags, hasKeyboard);
  const host = await createHost({ ...hostOptions(flags), db: databaseOf(flags) });
  try {
    const run = await host.found(world, options);
    await castFrom(flags, run);
    note(...headerOf(run, flags));
    await (hasKeyboard ? playAtKeyboard(run, flags) : playPiped(run));
    say("", ...describeSummary(await run.summary()));
  } finally {
    await host.close();
  }
}
