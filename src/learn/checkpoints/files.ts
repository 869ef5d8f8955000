// The files that lie beside a checkpoint.
import { readdirSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Learned, writeCheckpoint } from "./checkpoint.js";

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
