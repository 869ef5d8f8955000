// Every call that the page can make. The page takes its types from this table.
import { z } from "zod";
import { bundledWorlds, type Step } from "../index.js";
import { browsing } from "./browsing.js";
import { briefsOf, decisionOf } from "./decisions.js";
import { frameOf } from "./frame.js";
import { lives } from "./lives.js";
import { At, id, method, run, search } from "./method.js";
import { dossierOf, mindsOf, rosterOf, storyOf } from "./panels.js";
import type { OpenRuns } from "./open-runs.js";
import { tiles } from "./tiles.js";

const LEDGER_PAGE = 60;

const step = z.looseObject({ verb: z.string() });
const Changes = {
  params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
  live: z.boolean().optional(),
};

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

export const methodsOver = (openRuns: OpenRuns) => ({
  ...looking(openRuns),
  ...steering(openRuns),
  ...browsing(openRuns),
  ...lives(openRuns),
  ...tiles(openRuns),
});

export type Methods = ReturnType<typeof methodsOver>;
