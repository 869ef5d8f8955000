import { availableParallelism } from "node:os";
import { z } from "zod";
import { UsageError } from "../../errors.js";
import { entryOf, namedFiles, worldFiles } from "../../files/worlds.js";
import { changedLimits } from "../../runtime/limits.js";
import { Contract, layoutOf } from "../../protocol/observations/layout.js";
import { runtimeNamed } from "../../runtime/runtimes.js";
import { luaText } from "../../protocol/shapes.js";
import { Inspection } from "../../protocol/world-messages.js";
import { WorldVm } from "../../runtime/world-vm.js";
import { parse, parseArgument } from "../../parse.js";
import { Environment } from "./environment.js";
import { Shard } from "./shard.js";
import { EnvironmentOptions, type EnvironmentSpec } from "./types.js";

/** With fewer, a message to a thread costs more than the thread saves. */
const LANES_WORTH_A_THREAD = 16;
const MOST_NUMBERS = 2 ** 28;

const Opened = z.object({
  contract: Contract,
  learners: z.array(luaText),
  idle: z.int().optional(),
  episode_ticks: z.number().optional(),
});

/** To the world, its level is one more parameter. */
export function paramsOf({ params, level }: Pick<EnvironmentOptions, "params" | "level">): Record<string, unknown> {
  return { ...params, ...(level !== undefined && { level }) };
}

/**
 * Opens any world that has a reward as a batch of lanes.
 * @example
 * const env = await openEnvironment({ world: "survival", lanes: 64, seed: 1 });
 * let batch = await env.reset();
 * batch = await env.step(new Int32Array(env.spec.rows));
 * await env.close();
 */
export async function openEnvironment(given: EnvironmentOptions): Promise<Environment> {
  const options = parseArgument(EnvironmentOptions, given, "openEnvironment");
  const { lanes, learners, episodeTicks } = options;
  const params = paramsOf(options);
  const files = worldFiles(entryOf(options.world, process.cwd()), params, namedFiles(params, process.cwd()));
  const [runtime, limits] = [runtimeNamed(options.runtime), changedLimits(options.limits)];
  const worthwhile = Math.min(availableParallelism(), Math.ceil(lanes / LANES_WORTH_A_THREAD));
  const threads = Math.min(lanes, options.threads ?? worthwhile);
  const vms = Array.from({ length: threads }, () => new WorldVm(files, runtime, limits));
  const firstOf = (thread: number): number => Math.floor((thread * lanes) / threads);

  async function inspect(founded: WorldVm): Promise<Inspection> {
    if (runtime.name !== "luerl") return (await founded.call("inspect", [], Inspection)).value;
    // Luerl cannot look inside a function to hash it.
    const other = new WorldVm(files, runtimeNamed("wasmoon"), limits);
    try {
      await other.found({ seed: 1, params });
      return (await other.call("inspect", [], Inspection)).value;
    } finally {
      await other.close();
    }
  }

  async function open(vm: WorldVm, thread: number) {
    // The same seed everywhere, so that the learners and the declarations do not depend on the environment's.
    const { world } = await vm.found({ seed: 1, params });
    const inspection = thread === 0 ? await inspect(vm) : undefined;
    const [first, count] = [firstOf(thread), firstOf(thread + 1) - firstOf(thread)];
    const request = { first, count, learners, varied: options.starts === "varied", episode_ticks: episodeTicks };
    const opened = parse(Opened, await vm.lanes("open", request), world.name);
    return {
      world,
      inspection,
      opened,
      shard: new Shard(vm, first, count, opened.learners.length, opened.contract, options.print),
    };
  }

  try {
    const parts = await Promise.all(vms.map(open));
    const { world, inspection, opened } = parts[0]!;
    const limit = Math.min(episodeTicks ?? Infinity, opened.episode_ticks ?? Infinity);
    const spec: EnvironmentSpec = {
      world: world.name,
      level: inspection!.level,
      lanes,
      learners: opened.learners,
      rows: lanes * opened.learners.length,
      actions: world.actions.map(({ name }) => name),
      idle: opened.idle,
      episodeTicks: Number.isFinite(limit) ? limit : undefined,
      layout: layoutOf(opened.contract),
      inspection: inspection!,
    };
    if (spec.rows * spec.layout.size > MOST_NUMBERS)
      throw new UsageError(`${spec.rows} observations of ${spec.layout.size} numbers pass 1 GB. Open fewer lanes`);
    const shards = parts.map(({ shard }) => shard);
    return new Environment(spec, shards, options);
  } catch (error) {
    await Promise.all(vms.map((vm) => vm.close()));
    throw error;
  }
}
