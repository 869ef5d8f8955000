// Finds the checkpoint that a training goes on from, if any, and sees that it will write over no other.
import { UsageError } from "../../errors.js";
import { isFile, shown } from "../../files/read.js";
import { stableJson } from "../../json.js";
import type { TrainOptions } from "../train.js";
import { type Checkpoint, readCheckpoint } from "./checkpoint.js";
import { resumeFileOf } from "./files.js";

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
