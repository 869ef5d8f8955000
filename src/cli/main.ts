#!/usr/bin/env node
// Declares the commands. Each one's file is loaded only when it runs, so that `--help` starts quickly.
import { createRequire } from "node:module";
import { CommanderError, program } from "commander";
import { type Flags, repeated, withFlags } from "./flags.js";
import { declareLearningCommands } from "./learning-commands.js";
import { type Declare, declareStoredCommands } from "./stored-commands.js";

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

const FOUNDING = new Set(["play", "run", "test", "check", "inspect", "resume", "fork", "diff", "sweep"]);

const command: Declare = (usage, what, load) =>
  program
    .command(usage)
    .description(what)
    .action(async (...args) => void (process.exitCode = (await (await load()).default(...(args as never[]))) ?? 0));

program.name("moonvale").description("Runs worlds and agents written in Lua.").version(version).exitOverride();

withFlags(
  command("play [world]", "walk about a world at an interactive console", () => import("./play.js")),
  "world",
  "lua",
  "db",
  "minds",
  "models",
  "port",
);
withFlags(
  command("view [world-or-run]", "watch a world, or look through stored runs, in a browser", () => import("./view.js")),
  "world",
  "lua",
  "db",
  "minds",
  "models",
  "port",
);
withFlags(
  command("run <world>", "run a world headless, or through a console script", () => import("./run.js")),
  "world",
  "lua",
  "db",
  "minds",
  "models",
  "json",
  "port",
)
  .option("--watch", "at a terminal, serve the viewer and go on at the watched pace until Ctrl-C")
  .option("--ticks <n>", "the tick to run to (default: the end of the script or tape, or else 1000)")
  .option("--script <file>", "console lines to play");
withFlags(
  command("test [paths...]", "run scenarios: files named *_test.lua", () => import("./test.js")),
  "lua",
  "models",
  "json",
).option("--only <text>", "run only the scenarios whose names hold this text");
withFlags(
  command("check <world>", "validate a world, and see that its runs can be repeated", () => import("./check.js")),
  "world",
  "limits",
  "json",
)
  .option("--ticks <n>", "how long each trial runs (default: 200)")
  .option("--runtimes <names>", "the runtimes to compare, with commas between, or all (default: wasmoon,fengari)");
withFlags(
  command("inspect <world>", "show a world as compiled, with a hash for each family", () => import("./inspect.js")),
  "world",
  "lua",
  "json",
);
withFlags(
  command("lua <script> [args...]", "run a script with the core and the ports", () => import("./lua.js")),
  "lua",
  "db",
)
  .option("--live", "let the script reach the Ollama of OLLAMA_HOST")
  .option("--record <tape>", "write every call that it makes to a tape")
  .option("--from <tape>", "answer its calls from a tape, with no network")
  .option("--allow-net <host>", "a host that the script may reach; repeat for more", repeated);
withFlags(
  command("edit <file> [unit]", "list a file's units, or replace one with what is on stdin", () => import("./edit.js")),
  "json",
)
  .option("--with <file>", "read the unit's new source from this file")
  .option("--show", "print the unit's source, and change nothing");
command("new <name>", "start a world, with a scenario, in a new folder", () => import("./new.js"));
withFlags(
  command("doctor", "diagnose the model servers and the database", () => import("./doctor.js")),
  "db",
  "models",
  "json",
);
command(
  "serve-env",
  "serve an environment on stdin and stdout; the Python package starts this",
  () => import("./serve-env.js"),
);
declareStoredCommands(command);
declareLearningCommands(command);

// Lua takes about as long to start as the library takes to load, so the two go side by side.
program.hook("preAction", async (_, chosen) => {
  const { runtime = "wasmoon", memoryLimit } = chosen.opts<Flags>();
  if (!FOUNDING.has(chosen.name()) || runtime !== "wasmoon" || memoryLimit !== undefined) return;
  // oxlint-disable-next-line no-restricted-imports -- the public entry is what takes the time
  (await import("../lua/worker-runtime.js")).startAhead();
});

// A closed pipe, as in `moonvale run … | head`, is no error.
process.stdout.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode =
    error instanceof CommanderError ? (error.exitCode === 0 ? 0 : 2) : (await import("./output.js")).reportError(error);
}
