#!/usr/bin/env node
// Declares the commands. Each one's file is loaded only when it runs, so that `--help` starts quickly.
import { createRequire } from "node:module";
import { CommanderError, program } from "commander";
import type { Flags } from "./flags.js";
import { declareLearningCommands } from "./learning-commands.js";
import { type Declare, declareStoredCommands } from "./stored-commands.js";
import { declareToolCommands, declareWorldCommands } from "./world-commands.js";

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

const FOUNDING = new Set(["play", "run", "test", "check", "inspect", "resume", "fork", "diff", "sweep"]);

const command: Declare = (usage, what, load) =>
  program
    .command(usage)
    .description(what)
    .action(async (...args) => void (process.exitCode = (await (await load()).default(...(args as never[]))) ?? 0));

program
  .name("moonvale")
  .description("Runs worlds and agents written in Lua.")
  .version(version)
  .exitOverride()
  .configureHelp({ subcommandTerm: (each) => `${each.name()} ${each.usage().replace("[options]", "").trim()}` });

for (const [heading, declare] of [
  ["Worlds:", declareWorldCommands],
  ["Stored runs:", declareStoredCommands],
  ["Learning:", declareLearningCommands],
  ["Tools:", declareToolCommands],
] as const) {
  program.commandsGroup(heading);
  declare(command);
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
