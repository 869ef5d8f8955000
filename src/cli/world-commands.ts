// Declares the commands that work on one world, and the tools around them.
import { repeated, withFlags } from "./flags.js";
import type { Declare } from "./stored-commands.js";

const RUNNING = ["db", "port", "world", "minds", "models", "lua"] as const;

export function declareWorldCommands(command: Declare): void {
  command("new <name>", "start a world, with a scenario, in a new folder", () => import("./commands/new.js"));

  const run = command(
    "run <world>",
    "run a world headless, or through a console script",
    () => import("./commands/run.js"),
  )
    .option("--ticks <n>", "the tick to run to (default: the end of the script or tape, or else 1000)")
    .option("--script <file>", "console lines to play")
    .option("--watch", "at a terminal, serve the viewer and go on at the watched pace until Ctrl-C");
  withFlags(run, "json", ...RUNNING);

  const play = command(
    "play [world]",
    "walk about a world at an interactive console",
    () => import("./commands/play.js"),
  );
  withFlags(play, ...RUNNING);

  const view = command(
    "view [world-or-run]",
    "watch a world, or look through stored runs, in a browser",
    () => import("./commands/view.js"),
  );
  withFlags(view, ...RUNNING);

  const test = command(
    "test [paths...]",
    "run scenarios: files named *_test.lua",
    () => import("./commands/test.js"),
  ).option("--only <text>", "run only the scenarios whose names hold this text");
  withFlags(test, "json", "models", "lua");

  const check = command(
    "check <world>",
    "validate a world, and see that its runs can be repeated",
    () => import("./commands/check.js"),
  )
    .option("--ticks <n>", "how long each trial runs (default: 200)")
    .option("--runtimes <names>", "the runtimes to compare, with commas between, or all (default: wasmoon,fengari)");
  withFlags(check, "json", "world", "limits");

  const inspect = command(
    "inspect <world>",
    "show a world as compiled, with a hash for each family",
    () => import("./commands/inspect.js"),
  );
  withFlags(inspect, "json", "world", "lua");
}

export function declareToolCommands(command: Declare): void {
  const doctor = command("doctor", "diagnose the model servers and the database", () => import("./commands/doctor.js"));
  withFlags(doctor, "db", "json", "models");

  const lua = command(
    "lua <script> [args...]",
    "run a script with the core and the ports",
    () => import("./commands/lua.js"),
  )
    .option("--live", "let the script reach the Ollama of OLLAMA_HOST")
    .option("--record <tape>", "write every call that it makes to a tape")
    .option("--from <tape>", "answer its calls from a tape, with no network")
    .option("--allow-net <host>", "a host that the script may reach; repeat for more", repeated);
  withFlags(lua, "db", "lua");

  const edit = command(
    "edit <file> [unit]",
    "list a file's units, or replace one with what is on stdin",
    () => import("./commands/edit.js"),
  )
    .option("--with <file>", "read the unit's new source from this file")
    .option("--show", "print the unit's source, and change nothing");
  withFlags(edit, "json");

  command(
    "serve-env",
    "serve an environment on stdin and stdout; the Python package starts this",
    () => import("./commands/serve-env.js"),
  );
}
