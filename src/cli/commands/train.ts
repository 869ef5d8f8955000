import { figure, parsedJson, UsageError } from "../../index.js";
import { type Progress, train as trainWorld, type TrainOptions } from "../../learn/index.js";
import type { Flags } from "../flags.js";
import { INTERRUPTED, interruption, quoted } from "../lifecycle.js";
import { note, say, sayJson } from "../output.js";
import { databaseOf, environmentOf, numberFlag, pairsOf } from "../settings.js";

type Changes = Pick<TrainOptions, "brain" | "training">;

/** `--with optimizer.rate=0.001` changes the training, and `--with brain.layers=[64,64]` the brain. */
function changesOf(flags: Flags): Changes {
  const changes: Changes = {};
  for (const [name, text] of pairsOf(flags, "with")) {
    const path = name.replace(/^(?!brain\.|training\.)/, "training.").split(".");
    if (path.some((key) => key in {})) throw new UsageError(`--with: there is no setting "${name}"`);
    const table = path.slice(0, -1).reduce<Record<string, unknown>>((outer, key) => {
      const inner = outer[key];
      return (outer[key] = typeof inner === "string" ? { type: inner } : { ...(inner as object) });
    }, changes);
    table[path.at(-1)!] = parsedJson(text) ?? text;
  }
  return changes;
}

const COLUMNS = {
  life: "life",
  reward: "reward",
  steps_per_second: "steps/s",
  eval_life: "eval life",
  eval_reward: "eval reward",
};

const WIDTH = 12;

const row = (cells: string[]): string =>
  cells
    .map((cell) => cell.padStart(WIDTH))
    .join("")
    .trimEnd();

/** A line stays for each tenth of the way, and for each evaluation. In a terminal, the reports between them overwrite one another. */
function progressLines(): (progress: Progress) => void {
  const latest: Record<string, number> = {};
  let tenths: number | undefined;
  return ({ steps, totalSteps, seconds, curves }) => {
    if (tenths === undefined) note(row(["steps", "seconds", ...Object.values(COLUMNS)]));
    const reached = Math.floor((10 * steps) / totalSteps);
    const stays = "eval_life" in curves || reached > (tenths ?? 0);
    tenths = reached;
    Object.assign(latest, { eval_life: undefined, eval_reward: undefined }, curves);
    const values = [steps, seconds, ...Object.keys(COLUMNS).map((name) => latest[name])];
    const line = row(values.map((value) => (value === undefined ? "" : figure(value))));
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}${stays ? "\n" : ""}`);
    else if (stays) note(line);
  };
}

export default async function train(world: string, flags: Flags): Promise<number> {
  const options = {
    ...environmentOf(world, flags),
    ...changesOf(flags),
    seed: numberFlag(flags, "seed", 0),
    steps: numberFlag(flags, "steps", 1),
    checkpoint: flags.checkpoint,
    resume: flags.resume,
    startFrom: flags.startFrom,
    transfer: flags.transfer,
  };
  const db = databaseOf(flags);
  const trained = await trainWorld({ ...options, db, signal: interruption(), onProgress: progressLines() }).finally(
    () => db.close?.(),
  );
  const { checkpoint, digest, steps, episodes, seconds, finished } = trained;
  if (flags.json) sayJson(trained);
  else
    say(
      "",
      `${figure(steps)} steps and ${figure(episodes)} episodes, in ${figure(seconds)} s`,
      `${checkpoint}  ${digest.slice(0, 16)}`,
    );
  const command = (name: string): string => ["moonvale", name, world, "--checkpoint", checkpoint].map(quoted).join(" ");
  const elsewhere = flags.db === undefined ? "" : ` --db ${quoted(db.label!)}`;
  note(finished ? `To score it: ${command("eval")}` : `To go on: ${command("train")} --resume${elsewhere}`);
  return finished ? 0 : INTERRUPTED;
}
