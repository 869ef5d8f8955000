import { isUtf8 } from "node:buffer";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import {
  Console,
  describeSummary,
  LimitError,
  LuaError,
  messageOf,
  MindFailed,
  MoonvaleError,
  type Run,
  type RunOptions,
  TapeMismatch,
} from "../../index.js";
import type { Viewer } from "../../viewer/index.js";
import type { Flags } from "../flags.js";
import { found, reportUnanswered, resumably, withHost } from "../lifecycle.js";
import { note, say } from "../output.js";
import { DEFAULT_DB, runOptions } from "../settings.js";
import { Terminal } from "../terminal.js";
import { addressOf, watchOf, withViewer } from "../viewing.js";

const ANSWER_POLL_MS = 30;

const isQuit = (line: string): boolean => /^\s*(quit|exit)\s*$/i.test(line);

/** A mistake in a line is said, and play goes on. An error that has stopped the run is thrown. */
async function attempt(console: Console, line: string): Promise<void> {
  try {
    await console.enter(line);
  } catch (error) {
    const isFatal =
      error instanceof LimitError ||
      error instanceof MindFailed ||
      error instanceof TapeMismatch ||
      (error instanceof LuaError && error.tick !== undefined);
    if (isFatal || !(error instanceof MoonvaleError)) throw error;
    console.write(error.message);
  }
}

/** Read as bytes, since readline would put U+FFFD in the place of whatever is not UTF-8. */
async function* pipedLines(): AsyncGenerator<string> {
  let count = 0;
  for await (const line of createInterface({ input: process.stdin.setEncoding("latin1"), crlfDelay: Infinity })) {
    const bytes = Buffer.from(line, "latin1");
    count++;
    if (!isUtf8(bytes))
      throw new MoonvaleError(`cannot read line ${count} of the piped input: it is not UTF-8 text. Save it as UTF-8`);
    yield new TextDecoder().decode(bytes);
  }
}

/** With no keyboard, the world runs only as each line asks, so the same lines give the same run. */
async function playPiped(run: Run): Promise<void> {
  const console = await Console.open(run, { write: say, patient: true });
  for await (const line of pipedLines()) {
    if (isQuit(line) || run.outcome !== undefined) break;
    console.write(`> ${line}`);
    await attempt(console, line);
  }
}

async function playAtKeyboard(run: Run, viewer: Viewer, options: RunOptions, flags: Flags): Promise<void> {
  let terminal: Terminal | undefined;
  const watch = watchOf(viewer, run, options, (text) => console.write(text));
  const console = await Console.open(run, {
    write: (line) => (terminal ? terminal.write(line) : say(line)),
    draft: (text) => terminal?.draft(text),
    through: watch,
  });
  await watch.advance(0);
  if (!console.question) await console.enter("look");
  say(addressOf(viewer), "The world is running. Type help for what you can do, and quit to leave.");

  const historyFile = flags.db === ":memory:" ? undefined : join(dirname(DEFAULT_DB), "history");
  const { lines } = (terminal = new Terminal((line) => console.complete(line), historyFile));
  const typed: string[] = [];
  let [isOpen, isBusy] = [true, false];
  lines.on("line", (line) => (isQuit(line) ? lines.close() : typed.push(line)));
  lines.on("close", () => ((isOpen = false), console.interrupt()));
  // Once the prompt has closed, the terminal is the shell's again, and a further Ctrl-C ends even a wait on a model.
  lines.on("SIGINT", () => (isBusy ? ((isBusy = false), console.interrupt()) : lines.close()));
  const mendable = (error: unknown): void => {
    if (!run.isMendable) throw error;
    console.write(
      messageOf(error),
      `The world has stopped. \`lua CODE\` reads it. Mend the file and save it, to go on from tick ${run.tick}.`,
    );
  };
  try {
    while (isOpen && run.outcome === undefined) {
      const line = typed.shift();
      isBusy = line !== undefined;
      if (line !== undefined) await attempt(console, line).catch(mendable);
      // An answer may come from the keyboard or from the page, and a mended file from the editor.
      else if (console.question || run.isMendable) await sleep(ANSWER_POLL_MS);
      else
        await watch.advance(1, { until: () => !isOpen || typed.length > 0 }).then(() => console.toNextTurn(), mendable);
    }
  } finally {
    lines.close();
  }
}

export default async function play(world = "village", flags: Flags): Promise<number> {
  const hasKeyboard = process.stdin.isTTY && process.stdout.isTTY;
  const options = runOptions(flags, hasKeyboard);
  return withHost(flags, async (host) => {
    const run = await found(host, world, options, flags);
    return resumably(run, 0, flags, async () => {
      if (!hasKeyboard && flags.port === undefined) await playPiped(run);
      else
        await withViewer(host, flags, (viewer) => {
          if (hasKeyboard) return playAtKeyboard(run, viewer, options, flags);
          viewer.watch(run);
          note(addressOf(viewer));
          return playPiped(run);
        });
      const summary = await run.summary();
      say("", ...describeSummary(summary));
      return reportUnanswered(summary);
    });
  });
}
