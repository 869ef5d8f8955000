import { stableJson } from "../../json.js";
import type { ServerUse } from "../../models/pool.js";
import type { ChatCall } from "../../models/server.js";
import type { Calls, MindRequest } from "../jobs/job.js";
import type { PolicyRequest } from "../jobs/policy.js";
import type { Models, Thought } from "../../models/settings.js";
import type { Ask, Call, Spent } from "../../models/tape.js";

/** One request's dealings with its source. */
export interface Passage {
  calls: Calls;
  /** Whether a failed call stops the run, in place of landing. A tape's failures land, as they did when it was made. */
  mustSucceed: boolean;
  /** The tick at which it lands, for which the world waits. Without one, it lands as soon as it is done. */
  landsAt(this: void): number | undefined;
  spent(this: void): Spent | undefined;
  /** The answer takes effect only once this is done, so that it can be kept first. */
  landed(tick: number): void | Promise<void>;
}

/** Where answers come from: servers and the user's own minds, or a tape of them. */
export interface Source {
  /** Absent when no model is attached, and bodies with a persona keep to their habits. */
  readonly models: Models | undefined;
  readonly minds: readonly string[];
  /** Those of the minds that are trained policies. */
  readonly policies: readonly string[];
  readonly thought: Thought;
  /** Whether answers are replayed, and so take no time. */
  readonly replays: boolean;
  readonly use: ServerUse | undefined;
  /** The tick at which a tape runs out. */
  readonly lastTick: number;
  open(ask: Ask): Passage;
  /** Whether stopped asking starts again at this tick. A tape knows; otherwise `paceAllows` decides. */
  restarts(tick: number, paceAllows: boolean): boolean;
  /** Whether a text's vector is at hand. */
  knows(text: string): boolean;
  expect(text: string): void;
  /** Vectors for someone looking on, which leave no trace in the run. Each is absent if it cannot be had. */
  peek(texts: string[]): Promise<(Float32Array | undefined)[]>;
  input(tick: number, input: unknown): void;
  close(tick: number, isWhole: boolean): void;
}

/** All that decides a model's answer, but for the model itself and the limits in the tape's header. */
export function chatPrompt({ messages, schema }: ChatCall): string {
  return [...messages.map(({ role, content }) => `[${role}]\n${content}`), `[schema]\n${JSON.stringify(schema)}`].join(
    "\n",
  );
}

/** At temperature 0 the seed makes no difference. */
export function samplingOf({ temperature, seed }: ChatCall): Call["sampling"] {
  return temperature > 0 ? [temperature, seed] : undefined;
}

export function mindPrompt(request: MindRequest | PolicyRequest): string {
  return Object.entries(request)
    .map(([key, value]) => `${key}: ${stableJson(value)}`)
    .join("\n");
}
