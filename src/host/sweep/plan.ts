// Lays a sweep out as stored runs that have yet to begin. A run's id comes from all that decides its result, so the
// same sweep finds its own runs again, on any machine.
import { createRequire } from "node:module";
import { z } from "zod";
import { UsageError } from "../../errors.js";
import { stableJson } from "../../json.js";
import { withChatModel } from "../../models/connect.js";
import { changedModels } from "../../models/settings.js";
import { Params } from "../../models/tape.js";
import { startLoop } from "../../run/start.js";
import { digestOf, newRun } from "../../store/open-run.js";
import { discardRuns } from "../../store/removal.js";
import { runsWithIds } from "../../store/runs.js";
import { write } from "../../store/sql.js";
import type { Launcher } from "../launcher.js";
import { type Setup, textsOf } from "../setup.js";
import { flawOf } from "./job.js";
import { inParallel } from "./parallel.js";

export const MOST_RUNS = 100_000;
const RUNS_IN_A_BATCH = 100;

const { version } = createRequire(import.meta.url)("../../../package.json") as { version: string };

const Value = Params.valueType;

export const Design = z.strictObject({
  seeds: z.array(z.int().min(0)).min(1),
  ticks: z.int().min(1).default(1000),
  /** A list of values is an axis. */
  params: z.record(z.string(), z.union([Value, z.array(Value).min(1)])).default({}),
  law: z.array(z.unknown()).optional(),
  /** Whether bodies with a persona ask the model servers. They do so in lockstep, so that load changes no result. */
  live: z.boolean().optional(),
  /** Whether every call is made anew, with nothing taken from the cache or put in it. */
  fresh: z.boolean().optional(),
  /** Chat models, each for both lines and plans. */
  models: z.array(z.string().min(1)).min(1).optional(),
  temperatures: z.array(z.number().min(0)).min(1).optional(),
  /** Keeps its runs apart from those of an earlier sweep that was otherwise the same. */
  name: z.string().optional(),
});
export type Design = z.infer<typeof Design>;

/** One value from each axis. */
export interface Point {
  params: z.infer<typeof Params>;
  model?: string | undefined;
  temperature?: number | undefined;
}

export interface Cell extends Point {
  world: string;
  runs: { seed: number; run: string }[];
}

export type Founded = Omit<Cell, "runs"> & { setup: Setup };

function refuseRepeats<T>(values: readonly T[], complaint: (value: T) => string): void {
  const seen = new Set<T>();
  for (const value of values) {
    if (seen.has(value))
      throw new UsageError(`${complaint(value)}, which would count the same runs twice. Give it once`);
    seen.add(value);
  }
}

export function pointsOf({ seeds, params, models, temperatures }: Design): Point[] {
  const axes = Object.entries(params).map(([name, values]) => [values].flat().map((value) => ({ [name]: value })));
  const count = [seeds, models, temperatures, ...axes].reduce((product, axis) => product * (axis?.length ?? 1), 1);
  if (count > MOST_RUNS) throw new UsageError(`this sweep has ${count} runs, over the limit of ${MOST_RUNS}. Split it`);
  const combinations = axes.reduce(
    (some, axis) => some.flatMap((one) => axis.map((value) => ({ ...one, ...value }))),
    [{}],
  );
  return combinations.flatMap((each) =>
    (models ?? [undefined]).flatMap((model) =>
      (temperatures ?? [undefined]).map((temperature) => ({ params: each, model, temperature })),
    ),
  );
}

/** Founds the world once, which checks the parameters, reads the files and tells "6.0" to be 6. */
export async function founded(launcher: Launcher, world: string, design: Design, point: Point): Promise<Founded> {
  const { live, fresh, law, seeds } = design;
  const { model: name, temperature } = point;
  const models =
    name === undefined
      ? launcher.options.models
      : withChatModel(launcher.options.models, name, design.models!.length > 1);
  const setup = launcher.setupOf(world, { seed: seeds[0], params: point.params, law, live, fresh }, undefined, models);
  const { minding, origin } = setup;
  minding.models &&= changedModels(minding.models, { hero: { temperature }, small: { temperature } });
  minding.lockstep = true;
  const loop = await startLoop({
    ...launcher.basicsOf(setup, "always"),
    id: "",
    scripted: [],
    openSource: () => undefined,
  });
  await loop.close(true);
  const described = loop.runState.world;
  const valueOf = (param: string) => described.params.find((each) => each.name === param)?.value;
  origin.params = Object.fromEntries(
    Object.entries(point.params).map(([param, value]) => [param, valueOf(param) ?? value]),
  );
  return { ...point, params: origin.params, world: described.name, setup };
}

function identityOf(launcher: Launcher, { name, ticks }: Design, setup: Setup, builds: string[]): Promise<string> {
  const { origin, runtime, minding } = setup;
  const files = Object.fromEntries(Object.entries(setup.files).map(([file, { text }]) => [file, text]));
  const minds = Object.values(launcher.options.minds ?? {}).map((mind) => typeof mind === "function" && String(mind));
  return digestOf(
    stableJson([version, name, ticks, origin.params, origin.law, runtime, minding, minds, files, ...builds]),
  );
}

async function enter(launcher: Launcher, { world, runs }: Cell, setup: Setup, ticks: number): Promise<void> {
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
): Promise<Cell[]> {
  const idle = (["models", "temperatures"] as const).find((key) => design[key] && !design.live);
  if (idle) throw new UsageError(`"${idle}" does nothing while no model is asked. Add "live"`);
  refuseRepeats(design.seeds, (seed) => `seed ${seed} is given twice`);
  const points = await inParallel(pointsOf(design), jobs, (point) => founded(launcher, world, design, point));
  refuseRepeats(
    points.map(({ params, model, temperature }) =>
      stableJson({ ...params, ...(model && { model }), ...(temperature !== undefined && { temperature }) }),
    ),
    (point) => `the sweep has ${point} twice`,
  );
  const builds = new Map<Setup, string[]>();
  for (const { setup } of points) builds.set(setup, await findBuilds(setup));

  const cells: Cell[] = [];
  for (const { setup, ...point } of points) {
    const identity = await identityOf(launcher, design, setup, builds.get(setup)!);
    const runs = design.seeds.map(async (seed) => ({
      seed,
      run: (await digestOf(`${identity} ${seed}`)).slice(0, 12),
    }));
    cells.push({ ...point, runs: await Promise.all(runs) });
    await enter(launcher, cells.at(-1)!, setup, design.ticks);
  }
  return cells;
}
