#!/usr/bin/env node
import { createRequire } from "node:module";
import { CommanderError, Option, program } from "commander";
import { type CommandName, COMMANDS, type Flags, REPEATS } from "./flags.js";

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

const FOUNDING = new Set([
  "play",
  "run",
  "test",
  "check",
  "inspect",
  "types",
  "debug",
  "resume",
  "fork",
  "diff",
  "sweep",
  "interview",
  "replay",
]);

/** Resolves with the exit code, or with nothing for success. */
type Action = (...args: never[]) => Promise<number | void>;

/** A command's file is loaded only when it runs, so that `--help` starts quickly. */
const FILES: Record<CommandName, () => Promise<{ default: Action }>> = {
  new: () => import("./commands/new.js"),
  run: () => import("./commands/run.js"),
  play: () => import("./commands/play.js"),
  view: () => import("./commands/view.js"),
  test: () => import("./commands/test.js"),
  check: () => import("./commands/check.js"),
  inspect: () => import("./commands/inspect.js"),
  types: () => import("./commands/types.js"),
  debug: () => import("./commands/debug.js"),
  runs: () => import("./commands/runs.js"),
  resume: () => import("./commands/resume.js"),
  fork: () => import("./commands/fork.js"),
  diff: () => import("./commands/diff.js"),
  export: () => import("./commands/export.js"),
  interview: () => import("./commands/interview.js"),
  replay: () => import("./commands/replay.js"),
  sweep: () => import("./commands/sweep.js"),
  worker: () => import("./commands/worker.js"),
  train: () => import("./commands/train.js"),
  eval: () => import("./commands/eval.js"),
  doctor: () => import("./commands/doctor.js"),
  lua: () => import("./commands/lua.js"),
  edit: () => import("./commands/edit.js"),
  "serve-env": () => import("./commands/serve-env.js"),
};

function declare(usage: string, what: string, headings: Record<string, Record<string, string>>): void {
  const command = program.command(usage).description(what);
  for (const [heading, flags] of Object.entries(headings)) {
    for (const [flag, help] of Object.entries(flags)) {
      const option = new Option(flag, help).helpGroup(`${heading}:`);
      if (help.includes(REPEATS)) option.argParser<string[] | undefined>((value, earlier = []) => [...earlier, value]);
      command.addOption(option);
    }
  }
  command.action(async (...args) => {
    const { default: action } = await FILES[command.name() as CommandName]();
    process.exitCode = (await action(...(args as never[]))) ?? 0;
  });
}

program
  .name("moonvale")
  .description("Runs worlds and agents written in Lua.")
  .version(version)
  .exitOverride()
  .configureHelp({ subcommandTerm: (each) => `${each.name()} ${each.usage().replace("[options]", "").trim()}` });

for (const [heading, commands] of Object.entries(COMMANDS)) {
  program.commandsGroup(`${heading}:`);
  for (const [usage, { what, ...headings }] of Object.entries(commands)) declare(usage, what, headings);
}
program.helpCommand("help [command]", "list a command's flags");

// Lua takes about as long to start as the library takes to load, so the two go side by side.
program.hook("preAction", async (_, chosen) => {
  const { runtime = "wasmoon", memoryLimit } = chosen.opts<Flags>();
  if (!FOUNDING.has(chosen.name()) || runtime !== "wasmoon" || memoryLimit !== undefined) return;
  // oxlint-disable-next-line no-restricted-imports -- the public entry is what takes the time
  (await import("../runtime/worker-runtime.js")).startAhead();
});

// A closed pipe, as in `moonvale run … | head`, is no error.
process.stdout.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode =
    error instanceof CommanderError ? (error.exitCode === 0 ? 0 : 2) : (await import("./output.js")).reportError(error);
}
