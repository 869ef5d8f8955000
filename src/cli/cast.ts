import { type HostOptions, type Run, UsageError } from "../index.js";
import type { Flags } from "./flags.js";

/** The mind of `--checkpoint`. The trainer is loaded only for it. */
export async function policyFrom({ checkpoint, transfer, from }: Flags): Promise<HostOptions["minds"]> {
  if (checkpoint === undefined) {
    if (transfer) throw new UsageError("--transfer does nothing without --checkpoint");
    return undefined;
  }
  if (from !== undefined)
    throw new UsageError("--from replays a tape, which holds the policy's answers. Leave --checkpoint out");
  return { policy: (await import("../learn/index.js")).policy(checkpoint, { transfer }) };
}

/** Unless `--cast` gives the policy to someone, it drives the kinds or bodies that learned, but for any that a model plays. */
async function usualCast({ checkpoint, cast = [], live }: Flags, run: Run): Promise<string[]> {
  const isCast = cast.some((text) => /=\s*policy\s*$/.test(text)) || run.members.some(({ mind }) => mind === "policy");
  if (checkpoint === undefined || isCast) return [];
  const { bodies } = (await import("../learn/index.js")).readCheckpoint(checkpoint).manifest;
  const played = new Set(
    run.members.filter((member) => member.player || (live && member.has_persona)).map(({ id }) => id),
  );
  const present = (await run.bodies()).filter(
    ({ id, name, kind }) => !played.has(id) && bodies.some((each) => each === name || each === kind),
  );
  if (present.length === 0) throw new UsageError("say whom the checkpoint drives, with --cast NAME=policy");
  return present.map(({ name }) => `${name}=policy`);
}

/** Applies each `--cast NAME=habit`, `NAME=MIND`, `NAME=model:MODEL` or `NAME=model:MODEL@TEMPERATURE`. */
export async function castFrom(flags: Flags, run: Run): Promise<void> {
  for (const text of [...(await usualCast(flags, run)), ...(flags.cast ?? [])]) {
    const [, name, model, temperature, mind] =
      /^\s*(.+?)\s*=\s*(?:model:(.*?)(?:@([\d.]+))?|(\S+))\s*$/.exec(text) ?? [];
    if (name === undefined)
      throw new UsageError(`--cast takes NAME=habit, NAME=MIND or NAME=model:MODEL@TEMPERATURE, and got "${text}"`);
    await run.cast(name, {
      mind,
      model: model || undefined,
      temperature: temperature === undefined ? undefined : Number(temperature),
    });
  }
}
