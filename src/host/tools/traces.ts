// Replays another program's record of one agent's episode, and says where this engine first disagrees.
import { z } from "zod";
import { stableJson } from "../../json.js";
import { MoonvaleError } from "../../errors.js";
import type { Run } from "../../run/run.js";
import { readJson, shown } from "../../files/read.js";
import type { Host } from "../host.js";
import type { RunOptions } from "../options.js";
import { entryOf, vetInherited } from "../../files/worlds.js";

/** Traces come from 32-bit arithmetic, rounded to six decimals. */
const TOLERANCE = 1e-4;

const numbers = z.array(z.number());
const Trace = z.strictObject({
  name: z.string().optional(),
  about: z.string().optional(),
  level: z.string().optional(),
  meter_names: z.array(z.string()),
  action_names: z.array(z.string()).max(53),
  affordances: z.record(z.string(), numbers),
  start: numbers,
  initial_meters: numbers,
  initial_mask: z.int(),
  steps: z
    .array(
      z.strictObject({
        action: z.string(),
        pos: numbers,
        meters: numbers,
        reward: z.number(),
        done: z.boolean(),
        mask: z.int(),
        used: z.string().optional(),
      }),
    )
    .min(1, "a trace with no steps shows nothing"),
});
type Trace = z.infer<typeof Trace>;

export interface TraceDifference {
  /** Counted from 1. The state before the first action is step 0. */
  step: number;
  field: string;
  trace: unknown;
  world: unknown;
}

export interface TraceResult {
  ok: boolean;
  steps: number;
  /** The widest gap in a meter or a reward, up to the difference if there is one. */
  widestGap: number;
  difference?: TraceDifference | undefined;
}

type Pair = [field: string, trace: unknown, world: unknown, tolerance?: number];

/** What the trace says of one moment, beside what the world says. */
async function pairsAt(
  run: Run,
  agent: number,
  expected: Pick<Trace["steps"][number], "pos" | "meters" | "mask"> & Partial<Trace["steps"][number]>,
): Promise<Pair[]> {
  const [body, seen] = await Promise.all([run.body(agent), run.observe(agent)]);
  const { meters } = run.world;
  return [
    ["pos", expected.pos, seen.position],
    ["the number of meters", expected.meters.length, meters.length],
    ...meters.map((name, i): Pair => [`meters.${name}`, expected.meters[i], body[name], TOLERANCE]),
    ["used", expected.used, seen.used],
    ["reward", expected.reward ?? 0, seen.reward?.total ?? 0, TOLERANCE],
    ["done", expected.done ?? false, seen.done],
    ["mask", expected.mask, seen.mask.reduce((bits, allowed, i) => bits + (allowed ? 2 ** i : 0), 0)],
  ];
}

/** Each moment of the trace in turn, from its layout to its last step. */
async function* moments(run: Run, trace: Trace): AsyncGenerator<[step: number, Pair[]]> {
  const { meters, actions, affordances } = run.world;
  const names: Pair[] = [
    ["meter_names", trace.meter_names, meters],
    ["action_names", trace.action_names, actions.map(({ name }) => name)],
    ["affordances", Object.keys(trace.affordances).sort(), affordances.toSorted()],
  ];
  yield [0, names];

  const agent = (await run.bodies())[0];
  if (!agent) throw new MoonvaleError(`${run.world.name} has no body to replay the trace with`);
  for (const [what, at] of Object.entries(trace.affordances)) await run.send("move_affordance", { what, at });
  await run.send("move_body", { who: agent.id, at: trace.start });
  yield [0, await pairsAt(run, agent.id, { pos: trace.start, meters: trace.initial_meters, mask: trace.initial_mask })];

  for (const [i, step] of trace.steps.entries()) {
    const action = actions.find(({ name }) => name === step.action);
    const verdict = action && run.outcome === undefined ? await run.propose(agent.id, [action.step]) : undefined;
    const refusal = verdict?.why ?? (action ? "an episode that has ended" : "no such action");
    yield [i + 1, [["action", step.action, verdict?.ok ? step.action : refusal]]];
    await run.advance(1);
    yield [i + 1, await pairsAt(run, agent.id, step)];
  }
}

/**
 * The trace's layout and actions are imposed on the world's first body. Its level is used unless `options` names one.
 * @example const { ok, difference } = await replayTrace(host, "survival", "tour.json");
 */
export async function replayTrace(
  host: Host,
  world: string,
  path: string,
  options: Pick<RunOptions, "seed" | "params"> = {},
): Promise<TraceResult> {
  const trace = readJson(path, Trace);
  const inherited = { ...(trace.level && { level: trace.level }) };
  const given = options.params ?? {};
  vetInherited(entryOf(world, process.cwd()), process.cwd(), { source: "the trace", inherited, given });
  const run = await host.found(world, { ...options, params: { ...inherited, ...given } });
  const result = { steps: trace.steps.length, widestGap: 0 };
  try {
    if (run.world.affordances.length === 0)
      throw new MoonvaleError(`${run.world.name} declares no affordance, so ${shown(path)} is no trace of it`);
    for await (const [step, pairs] of moments(run, trace)) {
      for (const [field, expected, actual, tolerance] of pairs) {
        const gap = tolerance ? Math.abs(Number(expected) - Number(actual)) : 0;
        const agrees = tolerance ? gap <= tolerance : stableJson([expected]) === stableJson([actual]);
        if (!agrees) return { ok: false, ...result, difference: { step, field, trace: expected, world: actual } };
        result.widestGap = Math.max(result.widestGap, gap);
      }
    }
    return { ok: true, ...result };
  } finally {
    await run.close();
  }
}
