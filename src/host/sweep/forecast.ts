// What a live sweep or run would take, from a rehearsal of it. Nothing is stored.
import { z } from "zod";
import { UsageError } from "../../errors.js";
import { addTo, type Counted, nothingCounted, Rehearsal } from "../../models/rehearsal.js";
import { costOf, type Models, priceOf, rateLimitsOf } from "../../models/settings.js";
import { parseArgument } from "../../parse.js";
import { launchRun } from "../../run/launch.js";
import type { Launcher } from "../launcher.js";
import type { Setup } from "../setup.js";
import { Design, pointsOf } from "./design.js";
import { founded } from "./plan.js";

/** Past these, a run's rest and a model's other cells are taken to be like what was rehearsed. */
const MOST_CALLS_REHEARSED = 1000;
const MOST_CELLS_REHEARSED = 8;

const ForecastOptions = Design.omit({ live: true, fresh: true, name: true, baseline: true }).extend({
  seeds: Design.shape.seeds.default([1]),
  /** Runs at once. */
  jobs: z.int().min(1).optional(),
});
export type ForecastOptions = z.input<typeof ForecastOptions>;

export interface Forecast {
  runs: number;
  /** On chat models. */
  calls: number;
  tokensIn: number;
  tokensOut: number;
  /** With vectors, where their model has a price. It is absent unless every chat model has one. */
  cost?: number | undefined;
  /** With `callsAtOnce`, or as long as the rate limits need. */
  hours: number;
  callsAtOnce: number;
  /** Set if a rehearsal ended early. Real choices may keep the world going longer, and then all this grows in step. */
  ending?: { tick: number; outcome: string } | undefined;
  /** The real calls that it goes by. */
  sample: { calls: number; tokensIn: number; tokensOut: number; paid: number };
}

/** `count` is told, after the run and after its survey, how many times the rehearsed part the whole is. */
async function rehearse(
  launcher: Launcher,
  rehearsal: Rehearsal,
  setup: Setup,
  { ticks, survey }: Design,
  count: (times: number) => void,
): Promise<Forecast["ending"]> {
  const { thought } = setup.minding;
  // One call at a time, so that none is timed while it queues behind another.
  const minding = { ...setup.minding, minds: [], thought: { ...thought, in_flight: 1 } };
  const run = await launchRun({
    ...launcher.basicsOf(setup, "always"),
    id: "forecast",
    scripted: [],
    minding,
    tape: undefined,
    roles: minding.models!,
    minds: {},
    routes: launcher.newRoutes(),
    meter: launcher.meter,
    cache: rehearsal,
  });
  let asked = 0;
  run.on("ask", () => asked++);
  try {
    while (run.tick < ticks && run.outcome === undefined && asked < MOST_CALLS_REHEARSED)
      await run.advance(Math.min(thought.wake_ticks, ticks - run.tick));
    const { calls, tokensIn, tokensOut } = (await run.summary()).minds!;
    const budget = Math.min(
      (thought.max_calls ?? Infinity) / calls,
      (thought.max_tokens ?? Infinity) / (tokensIn + tokensOut),
    );
    const { tick, outcome } = run;
    count(outcome === undefined ? Math.max(1, Math.min(budget, ticks / tick)) : 1);
    if (survey) await run.survey(survey).then(() => count(1));
    return outcome === undefined ? undefined : { tick, outcome };
  } finally {
    await run.close();
  }
}

function minutesUnderLimits(models: Models, model: string, { calls, tokensIn, tokensOut }: Counted): number {
  const { requests_per_minute, tokens_per_minute } = rateLimitsOf(models, model || (models.embedding?.name ?? ""));
  return Math.max(calls / requests_per_minute, (tokensIn + tokensOut) / tokens_per_minute);
}

export async function forecast(launcher: Launcher, world: string, given: ForecastOptions): Promise<Forecast> {
  const { jobs = 1, ...options } = parseArgument(ForecastOptions, given, "estimate");
  if (Object.keys(launcher.options.minds ?? {}).length > 0)
    throw new UsageError("an estimate cannot foresee what a mind of your own will ask. Make it without them");
  const design = { ...options, live: true };
  const { meter, parts } = launcher;
  const paidBefore = meter.paid;
  const rehearsal = new Rehearsal(parts.timer);
  const points = pointsOf(design);
  const total = nothingCounted();
  let cost: number | undefined = 0;
  let limitedMinutes = 0;
  let ending: Forecast["ending"];
  for (const name of design.models ?? [undefined]) {
    const cells = points.filter(({ model }) => model === name);
    const count = Math.min(cells.length, MOST_CELLS_REHEARSED);
    const byModel = new Map<string, Counted>();
    let models!: Models;
    for (let i = 0; i < count; i++) {
      const { setup } = await founded(launcher, world, design, cells[Math.floor(((i + 0.5) * cells.length) / count)]!);
      const ended = await rehearse(launcher, rehearsal, setup, design, (times) => {
        for (const [model, counted] of rehearsal.counted) {
          if (!byModel.has(model)) byModel.set(model, nothingCounted());
          addTo(byModel.get(model)!, counted, (times * design.seeds.length * cells.length) / count);
        }
        rehearsal.counted.clear();
      });
      ending ??= ended;
      models = setup.minding.models!;
    }
    for (const [model, counted] of byModel) {
      const price = model ? priceOf(models, model) : (models.embedding?.price ?? { input: 0 });
      cost = price && cost !== undefined ? cost + costOf(price, counted.tokensIn, counted.tokensOut) : undefined;
      if (model) addTo(total, counted);
      limitedMinutes = Math.max(limitedMinutes, minutesUnderLimits(models, model, counted));
    }
  }
  const runs = points.length * design.seeds.length;
  const callsAtOnce = Math.min(jobs, runs) * (launcher.options.thought?.in_flight ?? 1);
  const { seconds: _seconds, ...real } = rehearsal.real;
  return {
    runs,
    calls: Math.round(total.calls),
    tokensIn: Math.round(total.tokensIn),
    tokensOut: Math.round(total.tokensOut),
    cost,
    hours: Math.max(total.seconds / callsAtOnce / 3600, limitedMinutes / 60),
    callsAtOnce,
    ending,
    sample: { ...real, paid: meter.paid - paidBefore },
  };
}
