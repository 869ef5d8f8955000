import { z } from "zod";
import type { Tape } from "../../models/tape.js";
import { parseArgument } from "../../parse.js";
import type { Db } from "../../store/database/db.js";
import { type Scripted, scriptOf } from "../../run/inputs.js";
import { asksMinds } from "../../run/options.js";
import type { Run } from "../../run/run.js";
import type { Past } from "../../run/save.js";
import { momentAt, setupAt } from "../../store/history.js";
import { claim, resumedRun } from "../../store/open-run.js";
import { findRun, type RunRecord } from "../../store/runs.js";
import { oldestAsking, spareTape } from "./journal.js";
import type { Launcher } from "../launcher.js";
import { RunOptions } from "../options.js";
import { type Setup, setupFrom, tapeHeader, tapeOf, textsOf } from "../setup.js";
import { startFrom } from "./rewind.js";

const ResumeOptions = RunOptions.pick({ hz: true, stretchTicks: true, replayInputs: true });
/** `replayInputs` has a replay that was driven from outside take the rest of its inputs from its tape. */
export type ResumeOptions = z.input<typeof ResumeOptions>;

/** Flat out, unless answers land whenever they are ready, which needs the pace that the run had. */
export const paceOf = ({ minding, hz }: Setup): Setup["hz"] => (asksMinds(minding) && !minding.lockstep ? hz : 0);

/** The scripted inputs that a run had yet to make when it stopped. */
export async function inputsToCome(
  db: Db,
  { run, tick }: RunRecord,
  setup: Setup,
  fromTape: boolean,
): Promise<Scripted[]> {
  const [before, after] = [await momentAt(db, run, tick, "before"), await momentAt(db, run, tick, "after")];
  if (fromTape && setup.script.length === 0 && setup.minding.replays !== undefined)
    return scriptOf(tapeOf(setup)!).filter((each, i) => i >= after.inputs && each.tick >= tick);
  return setup.script.filter((each) => each.tick > tick || (each.tick === tick && before.inputs === after.inputs));
}

export async function answersKept(
  db: Db,
  record: RunRecord,
  setup: Setup,
  past: Past | undefined,
  tick: number,
): Promise<Tape | undefined> {
  if (!asksMinds(setup.minding)) return undefined;
  return spareTape(db, record.run, tapeHeader(setup, record.world), oldestAsking(past, tick), tick);
}

/** A sweep's runs are new, so for them any `servers` will do, the usual one too. */
export async function resume(
  launcher: Launcher,
  name: string,
  given: ResumeOptions,
  servers: "named" | "any",
): Promise<Run> {
  const options = parseArgument(ResumeOptions, given, "resume");
  const db = await launcher.store();
  const { run: id, tick: lastTick } = await launcher.find(name);
  // Before the claim, which would stop any process that has the run open.
  const texts = servers === "named" && (await setupAt(db, id, await momentAt(db, id, lastTick, "after")));
  if (texts) launcher.checkServersFor(id, setupFrom(id, texts).minding);
  const writer = await claim(db, id);
  const record = await findRun(db, id);
  const { tick } = record;
  const moment = await momentAt(db, id, tick, "after");
  return startFrom(launcher, record, moment, true, async ({ setup, past, wasReplayed }) =>
    launcher.launch({
      id,
      setup,
      past,
      logged: wasReplayed ? "rows" : "all",
      disk: "mid-run",
      hz: options.hz ?? paceOf(setup),
      stretchTicks: options.stretchTicks,
      scripted: await inputsToCome(db, record, setup, options.replayInputs ?? false),
      stored: await answersKept(db, record, setup, past, tick),
      opening: () => resumedRun(db, id, writer, { tick, settings: textsOf(setup).settings, anew: !past }),
    }),
  );
}
