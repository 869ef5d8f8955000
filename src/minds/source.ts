// What the scheduler needs of wherever its answers come from. live.ts and replay.ts are the two such places.
// Its errors are here too, so that a page with no minds can do without the scheduler.
import { hint, MoonvaleError, UsageError } from "../errors.js";
import type { ServerUse } from "../models/pool.js";
import type { Models, Thought } from "../models/settings.js";
import type { Ask, Landing, Result, Tape } from "../models/tape.js";
import type { Reading } from "../protocol/world-messages.js";
import type { Calls, Mind } from "./mind.js";

export type Answered = Omit<Landing, "type" | "seq" | "tick">;

/** One asking's dealings with its source. */
export interface Passage {
  answer: Promise<Answered>;
  /** Whether a failed call stops the run, in place of landing. A tape's failures land, as they did when it was made. */
  mustSucceed: boolean;
  /** The tick at which it lands, for which the world waits. Without one, it lands as soon as it is done. */
  landsAt(this: void): number | undefined;
}

/** Where answers come from: servers and the host's own minds, or a tape of them. */
export interface Source {
  /** Absent when no model is attached, and bodies with a persona keep to their habits. */
  readonly models: Models | undefined;
  readonly roles: Models | undefined;
  readonly minds: Record<string, Mind>;
  readonly thought: Thought;
  readonly lockstep: boolean;
  readonly use: ServerUse | undefined;
  /** In a replay, which says who is asked and when. */
  readonly tape: Tape | undefined;
  /** Whether a call would have to wait now, so that its reading would grow stale. */
  readonly isThrottled?: boolean;
  readonly compares?: boolean;
  readonly notice?: string | undefined;
  /** Gives it somewhere to say why a call waits. `tell` says whether anyone heard. */
  listen?(tell: (text: string) => boolean): void;
  /** `think` has the body's mind do the job. `isAwaited` says that the world cannot go on until it has. */
  open(ask: Ask, isAwaited: boolean, think: (calls: Calls) => Promise<Result>): Passage;
  /** Vectors for someone looking on, which leave no trace in the run. Each is absent if it cannot be had. */
  peek(texts: string[]): Promise<(Float32Array | undefined)[]>;
  /** As `open`, with calls that no tape or count hears of, and which wait for no slot. A replay has none. */
  aside?(think: (calls: Calls) => Promise<Result>): Promise<Answered>;
  /** An answer takes effect only once this is done, so that it can be kept first. */
  land?(landing: Landing): Promise<void>;
  /** Rejects if what is to drive a body could never answer for it. */
  check?(
    driver: { mind?: string | undefined; model?: string | undefined },
    reading: () => Promise<Reading>,
  ): Promise<void>;
  knows?(text: string): boolean;
  expect?(text: string): void;
  input?(tick: number, input: unknown): void;
  close?(tick: number, isWhole: boolean): Promise<void>;
}

/** The run was closed while the world waited for an answer. */
export class Abandoned extends MoonvaleError {}

/** The world was waiting for an answer that could not be had. It stands whole, between two ticks. */
export class Stalled extends MoonvaleError {}

/** The call for an answer that the world was waiting for has failed. A resume asks for it again. */
export class MindFailed extends Stalled {
  override name = "MindFailed";
}

/** The next call could have passed the host's limit of cost. */
export class CostLimitReached extends MindFailed {}

const HABIT = "habit";

/** Refuses to give a body to a mind or a model that the run lacks. */
export function checkCast(
  { mind, model, temperature }: Partial<Record<"mind" | "model" | "temperature", unknown>>,
  source: Source | undefined,
): void {
  const minds = [HABIT, ...Object.keys(source?.minds ?? {})];
  if (typeof mind === "string" && !minds.includes(mind))
    throw new UsageError(`the host has no mind "${mind}". ${hint(mind, minds)}`);
  if ((model ?? temperature) !== undefined && !source?.models)
    throw new UsageError("a body can be given a model only in a run that is live or replayed");
}
