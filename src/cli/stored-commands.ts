// Declares the commands that work on stored runs, and on many runs at once.
import type { Command } from "commander";
import { repeated, withFlags } from "./flags.js";

/** Resolves with the exit code, or with nothing for success. */
type Action = (...args: never[]) => Promise<number | void>;
export type Declare = (usage: string, what: string, load: () => Promise<{ default: Action }>) => Command;

const LAW = ["--law <file>", "a JSON list of clauses, in place of the world's own law"] as const;
const JOBS = "--jobs <n>";

export function declareStoredCommands(command: Declare): void {
  withFlags(
    command("runs", "list the stored runs, newest first, or remove some", () => import("./commands/runs.js")),
    "db",
    "json",
  )
    .option("--limit <n>", "list only the newest")
    .option("--remove <runs...>", "remove these runs, with all their rows");
  withFlags(
    command(
      "resume <run>",
      'go on with a stored run: its id, the start of it, or "last"',
      () => import("./commands/resume.js"),
    ),
    "checkpoint",
    "limits",
    "db",
    "servers",
    "json",
  )
    .option("--ticks <n>", "how many more ticks (default: the rest of its tape, or else 1000)")
    .option(
      "--hz <n>",
      "ticks a second; 0 is flat out (default: 0, or its own pace if it is live and not in lockstep)",
    );
  withFlags(
    command(
      "fork <run>",
      "start a new run from a tick of a stored one, with something changed",
      () => import("./commands/fork.js"),
    )
      .option("--at <tick>", "where to leave it (default: its last tick)")
      .option("--ticks <n>", "how many more ticks (default: as far as it went, or else 1000)")
      .option("--world <world>", "an edited world to go on in (default: the files that it kept)")
      .option(...LAW)
      .option("--profile <name=profile>", "a body's profile under the law; repeat for more", repeated)
      .option("--habits", "ask no mind from there on")
      .option("--no-inputs", "leave out the inputs that it had from there on"),
    "params",
    "lua",
    "db",
    "driving",
    "models",
    "json",
  );
  withFlags(
    command(
      "diff <a> [b]",
      "find the first tick at which two stored runs part",
      () => import("./commands/diff.js"),
    ).option("--trace <file>", "replay a trace in the world <a>, in place of comparing two runs"),
    "world",
    "lua",
    "db",
    "json",
  );
  withFlags(
    command("export <run>", "write a stored run's rows as CSV or JSON Lines", () => import("./commands/export.js")),
    "db",
  )
    .option("--table <name>", "memories, measures, proposals, inputs or bodies (default: memories, or all in a folder)")
    .option("--format <name>", "csv or jsonl (default: by the file's name, or else csv)")
    .option("--out <path>", "a .csv or .jsonl file, or else a folder (default: stdout)");
  withFlags(
    command(
      "sweep <world>",
      "run many seeds and settings; commas in --set, --level or --model make an axis",
      () => import("./commands/sweep.js"),
    )
      .option("--seeds <list>", "such as 1..100 or 3,5,8 (default: 1..10)")
      .option("--ticks <n>", "how long each run is (default: 1000)")
      .option(...LAW)
      .option("--temperature <list>", "the models' temperature, or several with commas between")
      .option(JOBS, "runs at once (default: one for each core or, if live, for each server)")
      .option("--queue", "leave the runs to `moonvale worker`, through PostgreSQL, and wait for them")
      .option("--name <text>", "keep its runs apart from those of the same sweep before")
      .option("--out <file>", "also write a CSV file with a row for each run"),
    "params",
    "lua",
    "db",
    "asking",
    "models",
    "json",
  );
  withFlags(
    command("worker", "take the runs of queued sweeps", () => import("./commands/worker.js")),
    "limits",
    "db",
    "servers",
  )
    .option(JOBS, "runs at once (default: one for each core)")
    .option("--until-idle", "stop once the queue is empty");
}
