// Lays a sweep out as stored runs that have yet to begin. A run's id comes from all that decides its result, so the
// same sweep finds its own runs again, on any machine.
import { z } from "zod";
import { UsageError } from "../../errors.js";
import { stableJson } from "../../json.js";
import { Replay } from "../../minds/replay.js";
import { withChatModel } from "../../models/options.js";
import { changedModels, changedThought, thoughtFrom } from "../../models/settings.js";
import { parseTape } from "../../models/tape.js";
import { VERSION } from "../../package-root.js";
import { inParallel } from "../../queue.js";
import { asksMinds } from "../../run/options.js";
import { startLoop } from "../../run/start.js";
import { digestOf, newRun } from "../../store/open-run.js";
import { discardRuns } from "../../store/removal.js";
import { runsWithIds } from "../../store/runs.js";
import { write } from "../../store/sql.js";
import type { Launcher } from "../launcher.js";
import { type Setup, tapeHeader, textsOf } from "../setup.js";
import { surveyIdOf } from "../stored/survey.js";
import { axesOf, baselineAmong, type Design, Point, pointsOf } from "./design.js";
import { flawOf, Goal } from "./job.js";

const RUNS_IN_A_BATCH = 100;

const Cell = Point.extend({ runs: z.array(z.object({ seed: z.int(), run: z.string() })) });
export type Cell = z.infer<typeof Cell>;

/** A sweep's runs, and all else that its table is made from. */
export const Plan = Goal.extend({ world: z.string(), cells: z.array(Cell).min(1), baseline: z.int().min(0) }).refine(
  ({ cells, baseline }) => baseline < cells.length,
  "the baseline is none of its cells",
);
export type Plan = z.infer<typeof Plan>;

interface Founded {
  point: Point;
  world: string;
  setup: Setup;
}

function refuseRepeats<T>(values: readonly T[], complaint: (value: T) => string): void {
  const seen = new Set<T>();
  for (const value of values) {
    if (seen.has(value))
      throw new UsageError(`${complaint(value)}, which would count the same runs twice. Give it once`);
    seen.add(value);
  }
}

/** One spelling for each value, so that "8" is 8 and "OFF" is "off". */
function settledThink(name: string, typed: string | number | boolean): string | number {
  const { parts, ...settings } = thoughtFrom({ [name]: typed });
  const [value] = Object.values(parts ?? settings) as (number | boolean | null)[];
  return typeof value === "boolean" ? (value ? "on" : "off") : (value ?? "none");
}

/** Founds the world once, which checks the parameters, reads the files and tells "6.0" to be 6. */
export async function founded(launcher: Launcher, world: string, design: Design, point: Point): Promise<Founded> {
  const { live, fresh, seeds } = design;
  const law = point.law === undefined ? design.law : (design.laws![point.law] ?? undefined);
  const { model: name, temperature } = point;
  const models =
    name === undefined
      ? launcher.options.models
      : withChatModel(launcher.options.models, name, design.models!.length > 1);
  const setup = launcher.setupOf(world, { seed: seeds[0], params: point.params, law, live, fresh }, undefined, models);
  const { minding, origin } = setup;
  minding.models &&= changedModels(minding.models, { hero: { temperature }, small: { temperature } });
  minding.lockstep = true;
  if ((point.think ?? point.preset) !== undefined && !asksMinds(minding))
    throw new UsageError(`"${point.think ? "think" : "presets"}" does nothing while no mind is asked. Add "live"`);
  const { in_flight } = minding.thought;
  const preset = point.preset === undefined ? undefined : design.presets![point.preset];
  minding.thought = [preset, thoughtFrom(point.think ?? {})].reduce(changedThought, minding.thought);
  minding.thought.in_flight ??= in_flight;
  const loop = await startLoop({
    ...launcher.basicsOf(setup, "always"),
    id: "",
    scripted: [],
    // A tape with nothing on it has the world check the thought settings, and asks no one.
    openSource: ({ world: { name: called } }) =>
      asksMinds(minding) ? new Replay(parseTape("", JSON.stringify(tapeHeader(setup, called)))) : undefined,
  });
  await loop.close(true);
  const described = loop.runState.world;
  const valueOf = (param: string) => described.params.find((each) => each.name === param)?.value;
  origin.params = Object.fromEntries(
    Object.entries(point.params).map(([param, value]) => [param, valueOf(param) ?? value]),
  );
  const think = point.think && Object.entries(point.think).map(([key, value]) => [key, settledThink(key, value)]);
  return {
    point: { ...point, params: origin.params, think: think && Object.fromEntries(think) },
    world: described.name,
    setup,
  };
}

function identityOf(launcher: Launcher, { name, ticks }: Design, setup: Setup, builds: string[]): Promise<string> {
  const { origin, runtime, minding } = setup;
  const files = Object.fromEntries(Object.entries(setup.files).map(([file, { text }]) => [file, text]));
  const minds = Object.values(launcher.options.minds ?? {}).map((mind) => typeof mind === "function" && String(mind));
  return digestOf(
    stableJson([VERSION, name, ticks, origin.params, origin.law, runtime, minding, minds, files, ...builds]),
  );
}

async function enter(launcher: Launcher, { world, setup }: Founded, runs: Cell["runs"], ticks: number): Promise<void> {
  const [db, ids] = [await launcher.store(), runs.map(({ run }) => run)];
  const records = await runsWithIds(db, ids);
  const known = new Set(records.filter((record) => flawOf(record, ticks) === undefined).map(({ run }) => run));
  // A run that reached its end without a usable answer has nowhere to go on from, so it starts again.
  const spoilt = records.map(({ run }) => run).filter((run) => !known.has(run));
  if (spoilt.length > 0) await discardRuns(db, spoilt);
  const missing = runs.filter(({ run }) => !known.has(run));
  while (missing.length > 0) {
    const openings = missing.splice(0, RUNS_IN_A_BATCH).map(async ({ run, seed }) => {
      const seeded = { ...setup, origin: { ...setup.origin, seed } };
      return (await newRun(await launcher.factsOf(run, world, seeded), 0, textsOf(seeded))).statements;
    });
    await write(db, (await Promise.all(openings)).flat());
  }
}

/** `findBuilds` sees each setup before anything is stored, and says which builds of its models would answer. */
export async function plan(
  launcher: Launcher,
  world: string,
  design: Design,
  jobs: number,
  findBuilds: (setup: Setup) => Promise<string[]>,
): Promise<Plan> {
  if (design.law && design.laws) throw new UsageError('"law" cannot go with "laws". Add it to them, under a name');
  const idle = (["models", "temperatures", "survey"] as const).find((key) => design[key] && !design.live);
  if (idle) throw new UsageError(`"${idle}" does nothing while no model is asked. Add "live"`);
  refuseRepeats(design.seeds, (seed) => `seed ${seed} is given twice`);
  const points = await inParallel(pointsOf(design), jobs, (point) => founded(launcher, world, design, point));
  refuseRepeats(
    points.map(({ point }) => stableJson(axesOf(point))),
    (point) => `the sweep has ${point} twice`,
  );
  const baseline = baselineAmong(
    points.map(({ point }) => point),
    design.baseline,
  );
  const builds = new Map<Setup, string[]>();
  for (const { setup } of points) builds.set(setup, await findBuilds(setup));

  const cells: Cell[] = [];
  for (const each of points) {
    const identity = await identityOf(launcher, design, each.setup, builds.get(each.setup)!);
    const runs = await Promise.all(
      design.seeds.map(async (seed) => ({ seed, run: (await digestOf(`${identity} ${seed}`)).slice(0, 12) })),
    );
    cells.push({ ...each.point, runs });
  }
  const seen = new Map<string, Cell>();
  for (const cell of cells) {
    const twin = seen.get(cell.runs[0]!.run);
    if (twin)
      throw new UsageError(
        `${stableJson(axesOf(twin))} and ${stableJson(axesOf(cell))} come to the same settings. Leave one out`,
      );
    seen.set(cell.runs[0]!.run, cell);
  }
  const { ticks, survey: questions } = design;
  for (const [i, each] of points.entries()) await enter(launcher, each, cells[i]!.runs, ticks);
  const survey = questions && { id: await surveyIdOf(questions, ticks), questions };
  return { world: points[0]!.world, ticks, survey, cells, baseline };
}
