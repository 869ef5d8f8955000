// The page's calls on what is stored: runs, sweeps and trainings.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { bundledWorlds, oneLine, type StoredRun, troublesOf } from "../index.js";
import { id, method, run } from "./method.js";
import type { OpenRuns } from "./open-runs.js";

const MOST_RUNS = 200;
const MOST_TRACKED_TICKS = 2000;
const MOST_DIFFERENCES = 8;
const LONGEST_DIFFERENCE = 300;

/** A run has no counts until it is closed. */
const storedTroublesOf = ({ verdicts, steps, defaults = 0, minds }: StoredRun) =>
  verdicts && steps && troublesOf({ verdicts, steps, defaults, minds });

export function browsing(openRuns: OpenRuns) {
  const [{ host }, server] = [openRuns, randomUUID()];
  const isLive = (id: string): boolean => openRuns.watches.get(id)?.run.isOver === false;
  return {
    // By `server`, a page that reconnects can tell that the command was run again.
    featured: method({}, () => ({ server, run: openRuns.featured })),
    runs: method({}, async () => ({
      worlds: bundledWorlds(),
      runs: (await host.runs({ limit: MOST_RUNS })).map((stored) => ({
        ...stored,
        isLive: isLive(stored.run),
        troubles: storedTroublesOf(stored),
      })),
    })),
    record: method({ run }, ({ run }) => host.storedRun(run)),
    samples: method({ run, everyTicks: id }, ({ run, everyTicks }) => host.samples(run, everyTicks)),
    tracks: method({ run, body: id, everyTicks: id }, async ({ run, body, everyTicks }) => {
      const { tick: last } = await host.storedRun(run);
      const count = Math.min(MOST_TRACKED_TICKS, Math.floor(last / everyTicks));
      return host.tracks(run, {
        body,
        ticks: [...Array.from({ length: count }, (_, i) => (i + 1) * everyTicks), last],
      });
    }),
    diff: method({ a: run, b: run }, async ({ a, b }) => {
      const { same, tick, to, state, rows } = await host.diff(a, b);
      const values = state.slice(0, MOST_DIFFERENCES).map(({ path, aText, bText }) => ({
        path,
        a: oneLine(aText, LONGEST_DIFFERENCE),
        b: oneLine(bText, LONGEST_DIFFERENCE),
      }));
      return { same, tick, to, values, tables: rows.map(({ table }) => table) };
    }),
    sweeps: method({}, () => host.sweeps()),
    trainings: method({}, () => host.trainings()),
    curves: method({ training: z.string() }, ({ training }) => host.curves(training)),
  };
}
