// Stands in front of every call, so that a page with a seat is sent only what that seat knows. A call that is not listed
// here is refused until the player looks behind the curtain.
import { MoonvaleError, type StoredRun } from "../index.js";
import type { OpenRuns } from "./open-runs.js";
import type { Handlers } from "./server.js";

/** These keep to `sight.seat` by themselves, or tell nothing of the world. */
// prettier-ignore
const FAIR = new Set([
  "frame", "story", "marks", "roster", "dossier", "ledger", "decision", "behind", "tileImage", "record",
  "pause", "speed", "step", "join", "walk", "act", "stop", "curtain", "restart", "fork",
]);
/** These tell of one body, and are fair about the seat's own. */
const OF_ONE_BODY = new Set(["life", "conversations"]);
const NAMES_OF_RUNS = ["run", "a", "b"];

const NOT_KNOWN = "your seat does not know this. To see it, look behind the curtain";

type Params = Record<string, unknown>;

export function behindCurtain(handlers: Handlers, openRuns: OpenRuns): Handlers {
  const seatIn = (run: unknown): number | undefined => openRuns.watches.get(run as string)?.seat;
  const withoutFigures = (stored: StoredRun): StoredRun =>
    seatIn(stored.run) === undefined ? stored : { ...stored, measures: {}, error: undefined };

  async function answer(name: string, given: Params): Promise<unknown> {
    const params = { ...given };
    for (const key of NAMES_OF_RUNS) {
      if (typeof params[key] !== "string") continue;
      // "last", or the start of an id, must not be a way round.
      params[key] = await openRuns.wholeId(params[key]);
      const seat = seatIn(params[key]);
      const isFair = seat === undefined || FAIR.has(name) || (OF_ONE_BODY.has(name) && params["body"] === seat);
      if (!isFair) throw new MoonvaleError(NOT_KNOWN);
    }
    const result = await handlers[name]!(params as never);
    if (name === "record") return withoutFigures(result as StoredRun);
    if (name !== "runs") return result;
    const listed = result as { items: StoredRun[] };
    return { ...listed, items: listed.items.map(withoutFigures) };
  }
  return Object.fromEntries(Object.keys(handlers).map((name) => [name, (params: Params) => answer(name, params)]));
}
