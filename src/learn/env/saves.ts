// An environment's state as bytes.
import { createHash } from "node:crypto";
import { z } from "zod";
import { MoonvaleError } from "../../errors.js";
import { decode, encode } from "../../protocol/codec.js";
import { parse } from "../../parse.js";
import type { EnvironmentSpec } from "./types.js";

const FORMAT = "moonvale environment 1";
const DIGEST_BYTES = 32;

export const SavedLanes = z.array(z.looseObject({ first_seed: z.number() }));
const Saved = z.object({
  format: z.literal(FORMAT, "it may come from a newer Moonvale. Upgrade to open it"),
  fit: z.record(z.string(), z.string()),
  difficulty: z.number().optional().nullable(),
  lanes: SavedLanes,
});
export type SavedState = Pick<z.infer<typeof Saved>, "difficulty" | "lanes">;

/** What must be alike in the environment that saves and the one that loads. */
export type Fit = Record<string, string>;

export function fitOf(
  { world, level, lanes, learners, episodeTicks, inspection }: EnvironmentSpec,
  starts: string,
): Fit {
  return {
    world,
    level: level ?? "",
    "number of lanes": String(lanes),
    "list of learners": learners.join(", "),
    "choice of starts": starts,
    ...Object.fromEntries(inspection.families.map(({ name, hash }) => [`declaration of ${name}`, hash])),
    "time limit": String(episodeTicks),
  };
}

const digestOf = (bytes: Uint8Array): Buffer => createHash("sha256").update(bytes).digest();

export function bytesOf(state: SavedState, fit: Fit): Uint8Array {
  const body = encode({ format: FORMAT, fit, ...state });
  return new Uint8Array(Buffer.concat([digestOf(body), body]));
}

export function stateFrom(bytes: Uint8Array, fit: Fit): SavedState {
  if (!(bytes instanceof Uint8Array) || !digestOf(bytes.subarray(DIGEST_BYTES)).equals(bytes.subarray(0, DIGEST_BYTES)))
    throw new MoonvaleError("these bytes are damaged, or are not what an environment's save() gave");
  const saved = parse(Saved, decode(bytes.subarray(DIGEST_BYTES)), "the environment's save");
  const changed = Object.keys(fit).find((key) => key in saved.fit && saved.fit[key] !== fit[key]);
  if (changed === undefined) return saved;
  throw new MoonvaleError(`this save is of an environment with another ${changed}. Open it as it was opened then`);
}
