// The page's calls on what is stored: runs, sweeps and trainings.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { bundledWorlds, MoonvaleError, excerpt, type StoredRun, type StoredSweep, troublesOf } from "../index.js";
import { id, method, run, search } from "./method.js";
import type { OpenRuns } from "./open-runs.js";
import { sampler } from "./samples.js";
import { labelled } from "./training-labels.js";

const [RUNS_PAGE, RESULTS_PAGE] = [50, 20];
const MOST_TRACKED_TICKS = 2000;
const MOST_DIFFERENCES = 3;
const LONGEST_DIFFERENCE = 60;
/** The statuses that only the viewer knows of, as words of a search. */
const WATCHED = /(?<=^|\s)(?:live|paused)(?=\s|$)/i;

const name = z.string().max(200);

/** `items` has one more than a page holds, if there are more. */
const firstOf = <T>(items: T[], size: number) => ({ items: items.slice(0, size), hasMore: items.length > size });

const variedIn = ({ cells }: StoredSweep): string[] =>
  Object.keys(cells[0]!.axes).filter((axis) => cells.some(({ axes }) => axes[axis] !== cells[0]!.axes[axis]));

function trainingAmong<T extends { id: string }>(all: T[], id: string): T {
  const found = all.find((each) => each.id === id);
  if (!found) throw new MoonvaleError(`there is no training "${id}" in this database`);
  return found;
}

/** A run has no counts until it is closed. */
const storedTroublesOf = ({ verdicts, steps, defaults = 0, minds }: StoredRun) =>
  verdicts && steps && troublesOf({ verdicts, steps, defaults, minds });

export function browsing(openRuns: OpenRuns) {
  const samplesOf = sampler(openRuns.host);
  const [{ host }, server] = [openRuns, randomUUID()];

  function watchedAs(run: string): "live" | "paused" | undefined {
    const watch = openRuns.watches.get(run);
    return watch?.run.isOver === false ? (watch.isPaused ? "paused" : "live") : undefined;
  }

  async function runsFound(search: string, before: string | undefined): Promise<StoredRun[]> {
    const wanted = WATCHED.exec(search)?.[0].toLowerCase();
    if (!wanted) return host.runs({ search, before, limit: RUNS_PAGE + 1 });
    const open = await host.runs({ search: search.replace(WATCHED, "open"), before });
    return open.filter(({ run }) => watchedAs(run) === wanted);
  }

  return {
    // By `server`, a page that reconnects can tell that the command was run again.
    featured: method({}, () => ({ server, run: openRuns.featured })),
    worlds: method({}, () => bundledWorlds()),
    runs: method({ search, before: name.optional() }, async ({ search, before }) => {
      const runs = (await runsFound(search, before)).map((stored) => ({
        ...stored,
        status: watchedAs(stored.run) ?? stored.status,
        troubles: storedTroublesOf(stored),
      }));
      return firstOf(runs, RUNS_PAGE);
    }),
    record: method({ run }, ({ run }) => host.storedRun(run)),
    samples: method({ run, everyTicks: id }, ({ run, everyTicks }) => samplesOf(run, everyTicks)),
    tracks: method({ run, body: id, everyTicks: id }, async ({ run, body, everyTicks }) => {
      const { tick: last } = await host.storedRun(run);
      const count = Math.min(MOST_TRACKED_TICKS, Math.floor(last / everyTicks));
      return host.tracks(run, {
        body,
        ticks: [...Array.from({ length: count }, (_, i) => (i + 1) * everyTicks), last],
      });
    }),
    diff: method({ a: run, b: run }, async ({ a, b }) => {
      const { tick, stateTick, to, state, rows } = await host.diff(a, b);
      const values = state.slice(0, MOST_DIFFERENCES).map(({ path, aText, bText }) => ({
        path,
        a: excerpt(aText, bText, LONGEST_DIFFERENCE),
        b: excerpt(bText, aText, LONGEST_DIFFERENCE),
      }));
      return {
        tick,
        stateTick,
        to,
        values,
        more: state.length - values.length,
        tables: rows.map(({ table }) => table),
      };
    }),
    sweeps: method({ before: name.optional() }, async ({ before }) => {
      const sweeps = (await host.sweeps({ before, limit: RESULTS_PAGE + 1 })).map((sweep) => {
        const { cells: _cells, ...brief } = sweep;
        return { ...brief, varied: variedIn(sweep) };
      });
      return firstOf(sweeps, RESULTS_PAGE);
    }),
    sweep: method({ id: name }, async ({ id }) => {
      const sweep = await host.storedSweep(id);
      return { ...sweep, varied: variedIn(sweep) };
    }),
    trainings: method({ before: name.optional() }, async ({ before }) => {
      const all = labelled(await host.trainings());
      const from = before === undefined ? 0 : all.indexOf(trainingAmong(all, before)) + 1;
      return firstOf(all.slice(from), RESULTS_PAGE);
    }),
    training: method({ id: name, with: name.optional() }, async (ids) => {
      const all = labelled(await host.trainings());
      const [own, rival] = [trainingAmong(all, ids.id), all.find(({ id }) => id === ids.with)];
      return {
        own: { ...own, curves: await host.curves(own.id) },
        rival: rival && { ...rival, curves: await host.curves(rival.id) },
        others: all.filter((each) => each !== own).map(({ id, title, label }) => ({ id, title, label })),
      };
    }),
  };
}
