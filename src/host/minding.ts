// Decides where a run's answers come from: a tape, servers and the user's own minds, or nowhere.
import { resolve } from "node:path";
import { MoonvaleError, UsageError } from "../errors.js";
import type { WorldDescription } from "../lua/world-messages.js";
import type { Mind } from "../minds/jobs/job.js";
import { changedModels, changedThought, type Thought } from "../minds/settings.js";
import { TAPE_VERSION, type TapeHeader } from "../minds/tape/format.js";
import { Live } from "../minds/tape/live.js";
import { Replay } from "../minds/tape/replay.js";
import type { Source } from "../minds/tape/source.js";
import { parse } from "../parse.js";
import type { Timer } from "../ports/clock.js";
import type { ModelServer } from "../ports/models/server.js";
import { Input } from "../run/inputs.js";
import { defaultModels, defaultThought, type HostOptions, type RunOptions } from "./options.js";
import { ollamaAt, readyModels, serverAt } from "./servers.js";
import { readTape, recordTape } from "./tape-files.js";

type Origin = Pick<TapeHeader, "seed" | "params">;

export interface Minding {
  thought: Thought;
  /** The seed and parameters that a tape was made with. */
  taped?: Origin;
  scripted: { tick: number; input: Input }[];
  openSource(world: WorldDescription, origin: Origin): Source | undefined;
}

export function serversOf({ servers }: HostOptions): ModelServer[] {
  return servers?.map((server) => (typeof server === "string" ? serverAt(server) : server)) ?? [ollamaAt()];
}

function replaying(path: string, options: RunOptions): Minding {
  const clash = (["live", "record", "lockstep"] as const).find((key) => options[key]);
  if (clash)
    throw new UsageError(
      `a replay takes its answers and their timing from the tape, so "from" cannot go with "${clash}"`,
    );
  const tape = readTape(path);
  const inputs = options.replayInputs ? tape.inputs : [];
  return {
    thought: tape.header.thought,
    taped: tape.header,
    scripted: inputs.map(({ tick, input }) => ({
      tick,
      input: parse(Input, input, `${tape.name}: the input at tick ${tick}`),
    })),
    openSource(world) {
      if (world.name === tape.header.world) return new Replay(tape);
      throw new MoonvaleError(`${tape.name} is a tape of "${tape.header.world}", not of "${world.name}"`);
    },
  };
}

export async function mindingFor(
  host: HostOptions & { minds: Record<string, Mind> },
  options: RunOptions,
  from: string,
  timer: Timer,
): Promise<Minding> {
  if (options.from !== undefined) return replaying(resolve(from, options.from), options);

  const [minds, servers] = [host.minds, options.live ? serversOf(host) : []];
  const changed = changedThought(defaultThought(), host.thought);
  const thought = { ...changed, in_flight: changed.in_flight ?? Math.max(1, servers.length) };
  const isMinded = options.live || Object.keys(minds).length > 0;
  const idle = (["record", "lockstep"] as const).find((key) => options[key] && !isMinded);
  if (idle) throw new UsageError(`"${idle}" does nothing while no mind is asked. Add "live"`);
  if (options.replayInputs) throw new UsageError('"replayInputs" needs a tape. Name one with "from"');
  if (!isMinded) return { thought, scripted: [], openSource: () => undefined };

  const wanted = changedModels(defaultModels(), host.models);
  const models = options.live ? await readyModels(servers, wanted) : undefined;
  return {
    thought,
    scripted: [],
    openSource(world, { seed, params }) {
      const header = {
        tape: "moonvale",
        version: TAPE_VERSION,
        world: world.name,
        seed,
        params,
        models,
        minds: Object.keys(minds),
        thought,
      } satisfies TapeHeader;
      const recording = options.record === undefined ? {} : recordTape(resolve(from, options.record), header);
      const timeoutMs = wanted.timeout_seconds * 1000;
      return new Live({
        models,
        thought,
        servers,
        minds,
        timer,
        timeoutMs,
        lockstep: options.lockstep ?? false,
        ...recording,
      });
    },
  };
}
