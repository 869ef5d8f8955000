// Puts every number of an observation on one scale. Without it, a flag that is seldom set is too faint to learn from.
import { stableJson } from "../../json.js";
import type { Rng } from "../rng.js";
import type { Environment, Layout } from "../env/index.js";
import { playingAtRandom } from "../episodes.js";
import { add, deviationOf, statsOf } from "../running-stats.js";

/** A network is given `(observation - mean) * scale`. */
export interface Scaling {
  mean: Float32Array;
  scale: Float32Array;
}

const LEAST_STEPS = 128;
const LEAST_OBSERVATIONS = 4096;
/** So that a number which hardly varies under random play is not blown up when a policy makes it vary. */
const LEAST_DEVIATION = 0.1;

/** It is measured once, under random play, so that what a network has learned never shifts under it. */
export async function measureScaling(environment: Environment, rng: Rng): Promise<Scaling> {
  const [{ size }, choose] = [environment.spec.layout, playingAtRandom(rng)(environment.spec)];
  const spreads = Array.from({ length: size }, () => statsOf());
  let seen = await environment.reset();
  for (let step = 0; step < Math.max(LEAST_STEPS, LEAST_OBSERVATIONS / seen.active.length); step++) {
    const { observations, active } = seen;
    observations.forEach((value, at) => active[Math.floor(at / size)] && add(spreads[at % size]!, value));
    seen = await environment.step(choose(seen));
  }
  return {
    mean: Float32Array.from(spreads, ({ mean }) => mean),
    scale: Float32Array.from(spreads, (stats) => 1 / Math.hypot(deviationOf(stats), LEAST_DEVIATION)),
  };
}

/**
 * For a token brain, which treats all tokens of a type alike: one scaling for each column of each type. `to` may have
 * more or fewer tokens of a type than `from`.
 */
export function pooledByType({ mean, scale }: Scaling, from: Layout, to: Layout): Scaling {
  const pooled = { mean: new Float32Array(to.size), scale: new Float32Array(to.size) };
  for (const group of to.groups) {
    const { offset, width, count } = from.groups.find(({ type }) => type === group.type)!;
    for (let column = 0; column < width; column++) {
      const places = Array.from({ length: count }, (_, token) => offset + token * width + column);
      const means = statsOf(places.map((at) => mean[at]!));
      const variance = statsOf(places.map((at) => scale[at]! ** -2)).mean + means.squares / count;
      for (let at = group.offset + column; at < group.offset + group.count * width; at += width)
        [pooled.mean[at], pooled.scale[at]] = [means.mean, variance ** -0.5];
    }
  }
  return pooled;
}

/** A checkpoint's scaling, in a layout that it fits. Only a token brain fits any but its own. */
export function scalingOf(
  { scaling, manifest }: { scaling: Scaling; manifest: { layout: Layout } },
  layout: Layout,
): Scaling {
  return stableJson(manifest.layout) === stableJson(layout) ? scaling : pooledByType(scaling, manifest.layout, layout);
}
