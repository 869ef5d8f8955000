import { MoonvaleError } from "../errors.js";
import type { Tape } from "../models/tape.js";
import { Replay } from "../minds/tape/replay.js";
import { parse } from "../parse.js";
import { Input, type Scripted } from "./inputs.js";

export function scriptOf(tape: Tape): Scripted[] {
  return tape.inputs.map(({ tick, input }) => ({
    tick,
    input: parse(Input, input, `${tape.name}: the input at tick ${tick}`),
  }));
}

export function replayOf(tape: Tape, world: string): Replay {
  if (world === tape.header.world) return new Replay(tape);
  throw new MoonvaleError(`${tape.name} is a tape of "${tape.header.world}", not of "${world}"`);
}
