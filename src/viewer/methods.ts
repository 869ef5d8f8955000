// Every call that the page can make. The page takes its types from this table.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { bundledWorlds, oneLine, type Step, type StoredRun, troublesOf } from "../index.js";
import { briefsOf, decisionOf } from "./decisions.js";
import { frameOf } from "./frame.js";
import { dossierOf, mindsOf, rosterOf, storyOf } from "./panels.js";
import type { OpenRuns } from "./open-runs.js";

const MOST_RUNS = 200;
const MOST_TRACKED_TICKS = 2000;

/** A run has no counts until it is closed. */
const storedTroublesOf = ({ verdicts, steps, defaults = 0, minds }: StoredRun) =>
  verdicts && steps && troublesOf({ verdicts, steps, defaults, minds });
const LEDGER_PAGE = 60;
const MOST_DIFFERENCES = 8;
const LONGEST_DIFFERENCE = 300;

const [run, id, search] = [z.string().max(64), z.int().min(1), z.string().max(200)];
const At = { run, tick: z.int().min(0).optional() };
const step = z.looseObject({ verb: z.string() });
const Changes = {
  params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
  live: z.boolean().optional(),
};

function method<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  answer: (params: z.output<z.ZodObject<Shape>>) => Result,
): (params: z.input<z.ZodObject<Shape>>) => Result {
  const schema = z.object(shape);
  return (params) => answer(schema.parse(params));
}

function looking(openRuns: OpenRuns) {
  return {
    frame: method({ ...At, setting: z.string().optional(), picture: z.string().optional() }, (at) =>
      openRuns.look(at, (sight) => frameOf(sight, at)),
    ),
    story: method(At, (at) => openRuns.look(at, storyOf)),
    roster: method({ ...At, search }, (at) => openRuns.look(at, (sight) => rosterOf(sight, at.search))),
    dossier: method({ ...At, body: id, search }, (at) =>
      openRuns.look(at, (sight) => dossierOf(sight, at.body, at.search)),
    ),
    minds: method(At, (at) => openRuns.look(at, mindsOf)),
    ledger: method({ ...At, onlyRefused: z.boolean(), before: id.optional() }, (at) =>
      openRuns.look(at, async ({ onlooker }) => {
        const ok = at.onlyRefused ? false : undefined;
        const rows = await briefsOf(onlooker, { before: at.before, ok, latest: LEDGER_PAGE + 1 });
        return { rows: rows.slice(0, LEDGER_PAGE), hasMore: rows.length > LEDGER_PAGE };
      }),
    ),
    decision: method({ ...At, id }, (at) =>
      openRuns.look(at, async (sight) => (await decisionOf(openRuns.host, at.run, sight, at.id)) ?? null),
    ),
  };
}

function steering(openRuns: OpenRuns) {
  return {
    pause: method({ run, isPaused: z.boolean() }, ({ run, isPaused }) => openRuns.steered(run).setPaused(isPaused)),
    speed: method({ run, speed: z.number().min(0).max(1000) }, ({ run, speed }) => {
      openRuns.steered(run).speed = speed;
    }),
    step: method({ run }, ({ run }) => openRuns.steered(run).step()),
    join: method({ run }, ({ run }) => openRuns.steered(run).orders.join()),
    walk: method({ run, to: z.union([id, z.array(z.number()).max(100)]) }, ({ run, to }) =>
      openRuns.steered(run).orders.walk(to),
    ),
    act: method({ run, step: z.union([step, z.literal("pass")]) }, ({ run, step }) =>
      openRuns.steered(run).orders.act(step as Step),
    ),
    speak: method({ run, step, listener: id }, async ({ run, step, listener }) => {
      const watch = openRuns.steered(run);
      await watch.orders.speak(step as Step, listener);
      return watch.run.onlooker.isMinded(listener);
    }),
    start: method({ world: z.enum(bundledWorlds()) }, ({ world }) => openRuns.start(world)),
    restart: method({ run, ...Changes, seed: z.int().min(0).optional() }, ({ run, ...changes }) =>
      openRuns.restart(run, changes),
    ),
    fork: method(
      { run, at: z.int().min(0), ...Changes, replayInputs: z.boolean(), takesPart: z.boolean().optional() },
      ({ run, takesPart, ...options }) => openRuns.fork(run, options, takesPart),
    ),
  };
}

function browsing(openRuns: OpenRuns) {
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

export const methodsOver = (openRuns: OpenRuns) => ({
  ...looking(openRuns),
  ...steering(openRuns),
  ...browsing(openRuns),
});

export type Methods = ReturnType<typeof methodsOver>;
