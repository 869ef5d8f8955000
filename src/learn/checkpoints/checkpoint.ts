// A checkpoint file: weights, a manifest of what they were trained on, and a digest of both. docs/training.md has the format.
import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { messageOf, MoonvaleError } from "../../errors.js";
import { isFile, shown } from "../../files/read.js";
import { parsedJson, stableJson } from "../../json.js";
import { Params } from "../../models/tape.js";
import { parse } from "../../parse.js";
import type { Scaling } from "../brains/scaling.js";
import type { StoredWeights } from "../brains/tensors.js";
import type { Layout } from "../env/index.js";
import { Brain, Training } from "../../protocol/training-settings.js";
import {
  bytesOf,
  decodeSafetensors,
  encodeSafetensors,
  type Numbers,
  type Safetensors,
  type Stored,
} from "./safetensors.js";

const FORMAT = "moonvale-checkpoint";
const VERSION = 1;
const STATE = "state.";

const Manifest = z.object({
  world: z.string(),
  level: z.string().optional(),
  params: Params,
  /** As they were asked for, if they were, and then the bodies or kinds that learned. */
  learners: z.array(z.string()).optional(),
  bodies: z.array(z.string()),
  episodeTicks: z.int().optional(),
  /** The hash of each family of declarations. */
  families: z.record(z.string(), z.string()),
  layout: z.custom<Layout>(),
  actions: z.array(z.string()),
  brain: Brain,
  training: Training,
  seed: z.int(),
  steps: z.int(),
});
export type Manifest = z.output<typeof Manifest>;

/** All that it takes to choose actions. */
export interface Learned {
  manifest: Manifest;
  weights: StoredWeights;
  scaling: Scaling;
}

export interface Checkpoint extends Learned {
  /** As messages show it. */
  file: string;
  digest: string;
  /** All else that a training needs to go on, if this is the file that it resumes from. */
  state: unknown;
}

const vector = (data: Numbers): Stored => ({ shape: [data.length], data });

function digestOf({ tensors, metadata }: Safetensors): string {
  const hash = createHash("sha256").update(`${metadata["manifest"]}\n${metadata["state"] ?? ""}\n`);
  for (const name of Object.keys(tensors).sort()) {
    const { shape, data } = tensors[name]!;
    hash.update(`${name} ${shape.join(" ")}\n`).update(bytesOf(data));
  }
  return hash.digest("hex");
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new MoonvaleError(`cannot write ${shown(path)}: ${messageOf(error)}. Name another file with --checkpoint`);
  }
}

/** Makes the file's folder, so that a path that will not do is refused before any training is lost to it. */
export function checkWritable(path: string): void {
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
    if (existsSync(path) && !isFile(path)) throw new Error("it is a folder");
  });
}

/** Replaces the file whole or not at all, and gives the digest. The typed arrays in `state` are stored as tensors. */
export function writeCheckpoint(path: string, { manifest, weights, scaling }: Learned, state?: unknown): string {
  const tensors: Record<string, Stored> = {
    ...weights,
    "inputs.mean": vector(scaling.mean),
    "inputs.scale": vector(scaling.scale),
  };
  let arrays = 0;
  const stateText = JSON.stringify(state, function (this: Record<string, unknown>, key, value: unknown) {
    // A Buffer has already turned itself into `value`.
    if (!ArrayBuffer.isView(this[key])) return value;
    const tensor = `${STATE}${arrays++}`;
    tensors[tensor] = vector(this[key] as Numbers);
    return { tensor };
  });
  const metadata = {
    format: FORMAT,
    version: String(VERSION),
    manifest: stableJson(manifest),
    ...(state !== undefined && { state: stateText }),
  };
  const digest = digestOf({ tensors, metadata });
  writing(path, () => writeFileAtomic.sync(path, encodeSafetensors({ tensors, metadata: { ...metadata, digest } })));
  return digest;
}

export function readCheckpoint(path: string): Checkpoint {
  const file = shown(path);
  if (!isFile(path)) throw new MoonvaleError(`there is no file ${file}`);
  const contents = decodeSafetensors(readFileSync(path));
  if (contents?.metadata["format"] !== FORMAT)
    throw new MoonvaleError(`${file} is not a Moonvale checkpoint, or is cut short. \`moonvale train\` makes one`);
  const { tensors, metadata } = contents;
  if (Number(metadata["version"]) > VERSION)
    throw new MoonvaleError(
      `${file} is a checkpoint of version ${metadata["version"]}, from a newer Moonvale. Upgrade to use it`,
    );
  const digest = digestOf(contents);
  if (digest !== metadata["digest"])
    throw new MoonvaleError(`${file} is damaged: it does not match its digest. Copy it again, or train again`);
  const { "inputs.mean": mean, "inputs.scale": scale, ...others } = tensors as StoredWeights;
  return {
    file,
    digest,
    manifest: parse(Manifest, parsedJson(metadata["manifest"] ?? ""), file),
    weights: Object.fromEntries(Object.entries(others).filter(([name]) => !name.startsWith(STATE))),
    scaling: { mean: mean!.data, scale: scale!.data },
    state:
      metadata["state"] &&
      JSON.parse(
        metadata["state"],
        (_, value: { tensor?: string } | null) => tensors[value?.tensor ?? ""]?.data ?? value,
      ),
  };
}
