import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { evaluate, type Progress, readCheckpoint, train, type TrainOptions } from "../dist/learn/index.js";
import { curvesOf, newestTrainings } from "../src/store/trainings.js";
import { dqn, lesson, meadowWith, PPO, RECURRENT, trained } from "./support/lessons.js";
import { CLI, moonvale, scratch } from "./support/scratch.js";
import { dbAt, STORES } from "./support/stores.js";

const world = lesson("meadow");
const REWARD = "meadow:reward({ ";

/** Stops a training at its first report past `step`. */
function stoppedAt(step: number): Pick<TrainOptions, "signal" | "onProgress"> {
  const stop = new AbortController();
  return { signal: stop.signal, onProgress: ({ steps }) => steps >= step && stop.abort() };
}

describe("a training that is stopped and resumed ends with the straight one's checkpoint", () => {
  const curious = () => meadowWith(REWARD, `${REWARD}intrinsic = { weight = 0.1 }, `);
  const extras = {
    novelty: { layers: [16], features: 16, batch: 100 },
    curriculum: { type: "adversarial", window: 8, entropy: 1 },
    schedule: "cosine",
  };

  test.each([
    [
      "PPO with a recurrent brain and shared lanes",
      () => ({
        world,
        level: "crowded",
        brain: RECURRENT,
        training: { algorithm: { ...PPO, sequence: 2, epochs: 1 }, lanes: 4 },
      }),
    ],
    [
      "prioritised DQN with dropout, novelty and a curriculum",
      () => ({
        world: curious(),
        brain: { dropout: 0.1 },
        training: { ...extras, algorithm: dqn({ type: "prioritized", size: 300 }, { target_every: 7 }) },
      }),
    ],
  ])("%s", async (_, optionsOf) => {
    const options = { ...optionsOf(), steps: 1500 };
    const [straight, stopped] = [await trained(options), await trained({ ...options, ...stoppedAt(600) })];
    expect(stopped).toMatchObject({ finished: false });
    const resumed = await train({ world: options.world, checkpoint: stopped.checkpoint, resume: true, threads: 2 });
    expect(resumed).toMatchObject({ finished: true, digest: straight.digest, episodes: straight.episodes });
    expect(stopped.digest).not.toBe(straight.digest);
  });
});

for (const store of STORES) {
  store.test(`curves go to ${store.name}, and a resumed training's are the straight one's`, async () => {
    const db = dbAt(await store.fresh());
    const [straight, stopped] = [
      await trained({ db, steps: 1024 }),
      await trained({ db, steps: 1024, ...stoppedAt(512) }),
    ];
    expect((await newestTrainings(db)).map(({ status }) => status)).toEqual(["stopped", "ended"]);
    await train({ world, db, checkpoint: stopped.checkpoint, resume: true });
    const { steps_per_second: _, ...curves } = await curvesOf(db, straight.training);
    expect(curves["life"]!.steps).toEqual([256, 512, 768, 1024]);
    expect(await curvesOf(db, stopped.training)).toMatchObject(curves);
  });
}

test("each setting changes what is learned", async () => {
  const base = { algorithm: dqn({ min_size: 32 }, { target_every: 2 }), lanes: 8 };
  const changes = [
    {},
    { discount: 0.5 },
    { max_gradient_norm: 0.0001, optimizer: "sgd" },
    ...["adamw", "sgd", "rmsprop"].map((optimizer) => ({ optimizer })),
    ...[{ type: "step_decay", every_steps: 50 }, "cosine", "exponential"].map((schedule) => ({ schedule })),
    ...[{ loss: "mse" }, { loss: { type: "huber", delta: 0.01 } }, { double: false }].map((more) => ({
      algorithm: { ...base.algorithm, ...more },
    })),
  ];
  const learned = new Set<string>();
  for (const change of changes) {
    const { checkpoint } = await trained({ training: { ...base, ...change }, steps: 128 });
    learned.add(readCheckpoint(checkpoint).weights["head.weight"]!.data.join());
  }
  expect(learned.size).toBe(changes.length);
});

test("an adversarial curriculum makes the meadow harder as the hare masters it", async () => {
  const difficulties: number[] = [];
  const curriculum = { type: "adversarial", stages: [0.2, 1], window: 32, entropy: 1 };
  const onProgress = ({ curves }: Progress) => "difficulty" in curves && difficulties.push(curves["difficulty"]!);
  await trained({ training: { algorithm: PPO, curriculum }, steps: 8000, onProgress });
  expect(difficulties[0]).toBeCloseTo(0.2);
  expect(Math.max(...difficulties)).toBeCloseTo(1);
});

test("it keeps only the newest earlier checkpoints", async () => {
  const { checkpoint } = await trained({
    training: { algorithm: PPO, checkpoints: { every_steps: 256, keep: 2 } },
    steps: 1280,
  });
  expect(readdirSync(dirname(checkpoint)).sort()).toEqual(
    ["resume.", "", "step-1024.", "step-768."].map((mark) => `trained.${mark}safetensors`),
  );
});

describe("a checkpoint", () => {
  test.each([
    ["meters", "passive = 0.08", "passive = 0.09"],
    ["brain", "layers = { 32 }", "layers = { 48 }"],
    ["reward", "scale = 0.1", "scale = 0.2"],
  ])("is refused after a change to the %s, but for a transfer", async (family, text, replacement) => {
    const [{ checkpoint }, edited] = [await trained(), meadowWith(text, replacement)];
    const named = `a change to the world's ${family}.`;
    await expect(evaluate({ world: edited, checkpoint })).rejects.toThrow(named);
    await expect(train({ world: edited, checkpoint, resume: true })).rejects.toThrow(named);
    await expect(trained({ world: edited, startFrom: checkpoint })).rejects.toThrow(named);
    expect(await trained({ world: edited, startFrom: checkpoint, transfer: true })).toMatchObject({ finished: true });
  });

  test("is refused after a change to who may read a variable", async () => {
    const declared = (readers: string) =>
      meadowWith(REWARD, `meadow:variable({ name = "luck", initial = 0, readable_by = { ${readers} } }) ${REWARD}`);
    const { checkpoint } = await trained({ world: declared('"engine"') });
    await expect(evaluate({ world: declared('"engine", "agent"'), checkpoint })).rejects.toThrow(
      "the world's variables.",
    );
  });

  test("is scored at its own level, and refused at another or in another world", async () => {
    const { checkpoint } = await trained({ level: "harsh" });
    expect(await evaluate({ world, checkpoint, episodes: 2 })).toMatchObject({ level: "harsh" });
    await expect(evaluate({ world, checkpoint, level: "crowded" })).rejects.toThrow(
      'at the level "harsh", not at the level "crowded"',
    );
    await expect(evaluate({ world: lesson("fork"), checkpoint })).rejects.toThrow(
      'in the world "meadow", not in "fork"',
    );
  });

  test("of a flat brain does not transfer to other tokens", async () => {
    const [{ checkpoint }, other] = [await trained(), meadowWith('"STONE"', '"LOG"')];
    await expect(evaluate({ world: other, checkpoint, transfer: true })).rejects.toThrow(
      "its affordance tokens differ",
    );
  });

  test("is refused when damaged, cut short or newer, and is never written over", async () => {
    const { checkpoint } = await trained();
    const bytes = readFileSync(checkpoint);
    await expect(trained({ checkpoint })).rejects.toThrow("is there already");
    for (const [changed, message] of [
      [Buffer.concat([bytes.subarray(0, -1), Buffer.of(bytes.at(-1)! ^ 1)]), "does not match its digest"],
      [bytes.subarray(0, -4), "is cut short"],
      [
        Buffer.from(bytes.toString("latin1").replace('"version":"1"', '"version":"2"'), "latin1"),
        "from a newer Moonvale",
      ],
    ] as const) {
      writeFileSync(checkpoint, changed);
      expect(() => readCheckpoint(checkpoint)).toThrow(message);
    }
  });
});

test("resuming never writes over another training's checkpoint", async () => {
  const [{ checkpoint }, other] = [await trained(), await trained({ seed: 2 })];
  writeFileSync(checkpoint, readFileSync(other.checkpoint));
  await expect(train({ world, checkpoint, resume: true, steps: 512 })).rejects.toThrow("would be lost");
  rmSync(checkpoint);
  await expect(trained({ checkpoint })).rejects.toThrow("trained.resume.safetensors is there already");
});

test("naming the type that a table has anyway keeps its other keys", async () => {
  const { checkpoint } = await trained({
    brain: { type: "feedforward" },
    training: { algorithm: PPO, optimizer: "adam" },
  });
  expect(readCheckpoint(checkpoint).manifest).toMatchObject({
    brain: { layers: [32] },
    training: { optimizer: { rate: 0.005 } },
  });
});

test("a training's own limit on episodes does not flatter its score", async () => {
  const { checkpoint } = await trained({ episodeTicks: 5 });
  expect(await evaluate({ world, checkpoint, episodes: 2 })).toMatchObject({
    episodeTicks: 40,
    baselines: { still: { life: 13 } },
  });
});

test.each([
  [{ training: { algorithm: "dqn" } }, "it would never learn"],
  [{ training: { curriculum: "adversarial" }, world: lesson("fork") }, "this world has none"],
  [{ checkpoint: dirname(world) }, "it is a folder"],
  [
    { training: { algorithm: { ...PPO, epochs: 1, batch: 256 }, optimizer: { type: "sgd", rate: 1e39 } } },
    "has diverged",
  ],
  [{ training: { algorithm: { clipp: 1 } } }, 'there is no key "clipp". Did you mean "clip"?'],
  [{ training: { optimizer: "adamm" } }, "choose from: adam, adamw, sgd, rmsprop"],
  [{ training: { novelty: { featurs: 1 } } }, 'Did you mean "features"?'],
  [{ training: { novelty: true } }, "novelty does nothing unless the reward weighs it"],
  [{ brain: { type: "dueling" } }, 'needs algorithm = "dqn"'],
  [{ brain: RECURRENT, training: { algorithm: dqn() } }, "go together"],
  [{ brain: RECURRENT, training: { algorithm: { rollout: 10 } } }, "rollout must be a multiple of sequence"],
  [{ brain: { type: "token_set", heads: 2 } }, "heads does nothing"],
  [{ training: { algorithm: dqn({ size: 16_000_000 }) }, world: "survival" }, "over the limit of 2 GB"],
  [{ training: { algorithm: PPO, optimizer: { type: "sgd", rate: 1e30 } } }, "the training has diverged"],
])("%j is refused", async (options, message) => {
  await expect(trained(options)).rejects.toThrow(message);
});

test("a mistake in a declaration is given with its file and line, by train and by check", async () => {
  const edited = meadowWith("rate = 0.005", "rat = 0.005");
  for (const command of ["train", "check"]) {
    const { code, stderr } = await moonvale([command, "world.lua"], { cwd: dirname(edited) });
    expect(stderr).toMatch(
      /^error: world.lua:\d+: training: optimizer: there is no key "rat". Did you mean "rate"\?\n$/,
    );
    expect(code).toBe(1);
  }
});

test("the command line trains with changes, and scores beside both baselines", async () => {
  const cwd = scratch();
  const changes = ["algorithm.rollout=16", "brain.layers=[16]", "optimizer=sgd", "optimizer.rate=0.1"].flatMap(
    (each) => ["--with", each],
  );
  const training = await moonvale(["train", world, "--steps", "256", "--json", ...changes], { cwd });
  const { checkpoint } = JSON.parse(training.stdout) as { checkpoint: string };
  expect(readCheckpoint(join(cwd, checkpoint)).manifest).toMatchObject({
    brain: { layers: [16] },
    training: { algorithm: { rollout: 16 }, optimizer: { type: "sgd", rate: 0.1 } },
  });
  const { stdout } = await moonvale(["eval", world, "--checkpoint", checkpoint, "--episodes", "4"], { cwd });
  expect(stdout).toMatch(/the checkpoint +\d.*\nat random +\d.*\nstanding still +13 /);
});

test("one Ctrl-C that arrives twice, as under npx, still saves", async () => {
  const child = spawn(process.execPath, [CLI, "train", world, "--checkpoint", "it.safetensors"], { cwd: scratch() });
  const interrupt = () => child.kill("SIGINT");
  child.stderr.once("data", () => {
    interrupt();
    child.stderr.on("data", (text: Buffer) => text.includes("Stopping") && interrupt());
  });
  expect(await once(child, "exit")).toEqual([130, null]);
});
