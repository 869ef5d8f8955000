// The files that lie beside a checkpoint, and which of them a training goes on from.
import { readdirSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { UsageError } from "../../errors.js";
import { isFile, shown } from "../../files/read.js";
import { stableJson } from "../../json.js";
import type { TrainOptions } from "../train.js";
import { type Checkpoint, type Learned, readCheckpoint, writeCheckpoint } from "./checkpoint.js";

const beside = (path: string, mark: string): string => path.replace(/(\.safetensors)?$/, `.${mark}$1`);

/** It is apart from the checkpoint, because with the optimiser, the lanes and any replay it can be 100 times the size. */
export const resumeFileOf = (path: string): string => beside(path, "resume");

/** Writes a copy named for its step, and removes all but the newest `keep` of those up to that step. */
export function keepEarlier(path: string, policy: Learned, keep: number): void {
  const copyAt = (step: number): string => beside(path, `step-${step}`);
  writeCheckpoint(copyAt(policy.manifest.steps), policy);
  const steps = readdirSync(dirname(path)).flatMap((name) => {
    const step = Number(/\.step-(\d+)(\.safetensors)?$/.exec(name)?.[1]);
    return name === basename(copyAt(step)) && step <= policy.manifest.steps ? [step] : [];
  });
  for (const step of steps.sort((a, b) => b - a).slice(keep)) rmSync(copyAt(step));
}

/** What stays the same through one training. A resumed one may be given more steps. */
const lineageOf = ({ manifest }: Checkpoint): string =>
  stableJson({ ...manifest, steps: 0, training: { ...manifest.training, steps: 0 } });

function resumed(path: string, options: TrainOptions): Checkpoint {
  const earlier = readCheckpoint(resumeFileOf(path));
  const isAnother = (key: "seed" | "episodeTicks" | "learners"): boolean =>
    options[key] !== undefined && stableJson(options[key]) !== stableJson(earlier.manifest[key]);
  if (
    options.startFrom ||
    options.brain ||
    options.training ||
    (["seed", "episodeTicks", "learners"] as const).some(isAnother)
  )
    throw new UsageError(
      "a resumed training keeps its seed and settings, all but its steps. To change them, begin anew with --start-from",
    );
  const present = isFile(path) ? readCheckpoint(path) : earlier;
  if (lineageOf(present) !== lineageOf(earlier) || present.manifest.steps > earlier.manifest.steps)
    throw new UsageError(
      `${present.file} is not the checkpoint that ${earlier.file} goes on from, and would be lost. Move it away first`,
    );
  return earlier;
}

/** Also sees that the training will write over no other. */
export function earlierCheckpoint(options: TrainOptions): Checkpoint | undefined {
  const { checkpoint, resume, startFrom, transfer, brain } = options;
  if (transfer && startFrom === undefined) throw new UsageError("name the checkpoint to transfer, with --start-from");
  if (resume && checkpoint === undefined) throw new UsageError("name the checkpoint to resume, with --checkpoint");
  if (resume) return resumed(checkpoint!, options);
  const taken = checkpoint === undefined ? undefined : [checkpoint, resumeFileOf(checkpoint)].find(isFile);
  if (taken)
    throw new UsageError(`${shown(taken)} is there already. Go on from it with --resume, or name another file`);
  if (startFrom !== undefined && brain)
    throw new UsageError("a training that starts from a checkpoint keeps its brain");
  return startFrom === undefined ? undefined : readCheckpoint(startFrom);
}
