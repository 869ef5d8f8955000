import { join, resolve } from "node:path";
import { z } from "zod";
import { UsageError } from "../errors.js";
import { shown } from "../files/read.js";
import { parseArgument } from "../parse.js";
import type { Db } from "../store/database/db.js";
import { newRunId } from "../store/open-run.js";
import { migrate } from "../store/schema.js";
import { Dqn } from "./algorithms/dqn.js";
import type { Learner } from "./algorithms/learner.js";
import { Ppo } from "./algorithms/ppo.js";
import { initialWeights } from "./brains/layers.js";
import { Network } from "./brains/network.js";
import { measureScaling, scalingOf } from "./brains/scaling.js";
import { loaded } from "./brains/tensors.js";
import { Rng } from "./rng.js";
import { type Checkpoint, checkWritable } from "./checkpoints/checkpoint.js";
import { earlierCheckpoint } from "./checkpoints/files.js";
import { checkFit, familiesOf } from "./checkpoints/fit.js";
import { TrainingLoop, type TrainingLoopState, type Progress } from "./loop.js";
import { type EnvironmentSpec, openEnvironment } from "./env/index.js";
import { trainingSeed } from "./episodes.js";
import { TrainingEnv } from "./training-env.js";
import { rewardedKinds, type Settings, settingsOf } from "../protocol/training-settings.js";
import { pathsIn, Seed, resolveWorld, WorldOptions } from "./world-options.js";

/** A file cannot be read back whole above 2 GiB. */
const MOST_KEPT_BYTES = 2e9;
const BOOKKEEPING_BYTES = 48;

const Changes = z.record(z.string(), z.unknown());

const Options = WorldOptions.extend({
  /** The file to write. By default, a new one under `.moonvale/checkpoints`. */
  checkpoint: z.string().optional(),
  /** Whether to go on with the training that wrote `checkpoint`. */
  resume: z.boolean().optional(),
  /** A checkpoint whose brain and weights a new training starts from. */
  startFrom: z.string().optional(),
  /** Whether to start from it though the world or level differs from its own. */
  transfer: z.boolean().optional(),
  seed: Seed.optional(),
  /** In place of the training's own `steps`. */
  steps: z.int().min(1).optional(),
  /** Changes to what the world declares. */
  brain: Changes.optional(),
  training: Changes.optional(),
  /** Where the curves are written. It is left open. */
  db: z.custom<Db>().optional(),
  /** Ends the training early, with a checkpoint that it can be resumed from. */
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z.custom<(progress: Progress) => void>().optional(),
});
export type TrainOptions = z.input<typeof Options>;

export interface Trained {
  training: string;
  checkpoint: string;
  digest: string;
  steps: number;
  episodes: number;
  /** Taken by this call, evaluations included. */
  seconds: number;
  /** False if it was stopped before its last step. */
  finished: boolean;
}

function settingsFor(options: TrainOptions, spec: EnvironmentSpec, earlier: Checkpoint | undefined): Settings {
  if (earlier) checkFit(earlier, spec, options.resume ? "resume" : options.transfer ? "transfer" : "serve");
  const { brain, training } =
    earlier && options.resume
      ? earlier.manifest
      : settingsOf(spec.inspection, { ...options, kept: earlier?.manifest.brain }, pathsIn(options.world));
  const { algorithm, lanes } = training;
  const kept = algorithm.type === "dqn" ? algorithm.replay.size : algorithm.rollout * lanes * spec.learners.length;
  const bytesEach =
    4 * spec.layout.size + spec.actions.length + ("memory" in brain ? 8 * brain.memory : 0) + BOOKKEEPING_BYTES;
  if (kept * bytesEach > MOST_KEPT_BYTES)
    throw new UsageError(
      `keeping ${kept} steps of ${bytesEach} bytes is over the limit of 2 GB. Lower the replay's size, or the rollout and lanes`,
    );
  return { brain, training: { ...training, steps: options.steps ?? training.steps } };
}

/**
 * Trains the world's brain as its `training` declares. The same seed gives the same checkpoint, stopped and resumed or not.
 * @example const { checkpoint } = await train({ world: "survival", steps: 100_000, onProgress: console.log });
 */
export async function train(given: TrainOptions): Promise<Trained> {
  const options = parseArgument(Options, given, "train");
  const earlier = earlierCheckpoint(options);
  const resumed = options.resume ? earlier : undefined;
  const state = resumed?.state as TrainingLoopState | undefined;
  const { worldOptions, spec } = await resolveWorld(options, resumed?.manifest);
  const seed = resumed?.manifest.seed ?? options.seed ?? 1;
  const { brain, training } = settingsFor(options, spec, earlier);
  const [{ world, level, layout, actions }, { params = {}, learners, episodeTicks }] = [spec, worldOptions];
  const [{ algorithm }, { db, onProgress, signal }, families] = [training, options, familiesOf(spec.inspection)];
  const manifest = {
    world,
    level,
    params,
    learners,
    bodies: learners ?? rewardedKinds(spec.inspection),
    episodeTicks,
    families,
    layout,
    actions,
    brain,
    training,
    seed,
  };
  const { id = newRunId(), startedAt = new Date().toISOString() } = state ?? {};
  const checkpoint = resolve(options.checkpoint ?? join(".moonvale", "checkpoints", `${id}.safetensors`));
  const settings = { params, learners, episodeTicks, brain, training };
  const record = { id, world, level, algorithm: algorithm.type, seed, startedAt, checkpoint, settings };
  checkWritable(checkpoint);
  if (db) await migrate(db);

  const environment = await openEnvironment({
    ...worldOptions,
    lanes: training.lanes,
    seed: trainingSeed(seed),
    starts: "starts" in families ? "varied" : "normal",
  });
  const opened: { close(): void }[] = [];
  try {
    const scaling = earlier ? scalingOf(earlier, layout) : await measureScaling(environment, new Rng(~seed));
    const [rng, network] = [new Rng(seed), new Network(brain, spec, scaling)];
    const env = await TrainingEnv.begin(environment, training, scaling, rng);
    const weights = earlier && !resumed ? loaded(earlier.weights) : initialWeights(network.blueprint, rng);
    const parts = { network, weights, training, env, rng };
    const learner: Learner = algorithm.type === "ppo" ? new Ppo(parts, algorithm) : new Dqn(parts, algorithm);
    opened.push(learner, env, network);
    const loop = new TrainingLoop(parts, learner, { manifest, worldOptions, record, db, onProgress });
    if (state) await loop.load(state);
    const digest = await loop.run(() => signal?.aborted ?? false);
    const { steps, episodes } = env;
    return {
      training: id,
      checkpoint: shown(checkpoint),
      digest,
      steps,
      episodes,
      seconds: loop.seconds,
      finished: steps >= training.steps,
    };
  } finally {
    for (const each of opened) each.close();
    await environment.close();
  }
}
