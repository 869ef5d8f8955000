// Every call that the page can make. The page takes its types from this table.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { bundledWorlds, type Step } from "../index.js";
import { browsing } from "./browsing.js";
import { decisionBehind, decisionOf, ledgerOf } from "./decisions.js";
import { frameOf } from "./frame.js";
import { lives } from "./lives.js";
import { At, id, method, run, search } from "./method.js";
import { dossierOf, mindsOf, rosterOf } from "./panels.js";
import type { OpenRuns } from "./open-runs.js";
import { marksOf, storyOf } from "./story.js";
import { tiles } from "./tiles.js";

const SURVEY_PATIENCE_MS = 5;

const before = id.optional();
const step = z.looseObject({ verb: z.string() });
const Changes = {
  params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
  unset: z.array(z.string()).optional(),
  live: z.boolean().optional(),
};

function looking(openRuns: OpenRuns) {
  return {
    frame: method({ ...At, setting: z.string().optional(), picture: z.string().optional() }, (at) =>
      openRuns.look(at, (sight) => frameOf(sight, at)),
    ),
    story: method({ ...At, search, before: z.int().optional() }, async (at) => {
      // What a stored run printed is known only by playing it again. The page asks again if that takes long.
      const isWhole = await Promise.race([
        openRuns.surveyed(at.run).then(() => true),
        sleep(SURVEY_PATIENCE_MS, false),
      ]);
      return { ...(await openRuns.look(at, (sight) => storyOf(sight, at.search, at.before))), isPartial: !isWhole };
    }),
    // A page asks anew when its curtain has moved.
    marks: method({ run, curtain: z.string().optional() }, async ({ run }) => marksOf(await openRuns.rows(run))),
    roster: method({ ...At, search, before }, (at) =>
      openRuns.look(at, (sight) => rosterOf(sight, at.search, at.before)),
    ),
    dossier: method({ ...At, body: id, search, before }, (at) =>
      openRuns.look(at, (sight) => dossierOf(sight, at.body, at.search, at.before)),
    ),
    minds: method(At, (at) => openRuns.look(at, mindsOf)),
    ledger: method({ ...At, onlyRefused: z.boolean(), before }, (at) =>
      openRuns.look(at, (sight) => ledgerOf(sight, at)),
    ),
    decision: method({ ...At, id }, (at) => decisionOf(openRuns, at, at.id)),
    behind: method({ ...At, by: id, said: z.int() }, (at) => decisionBehind(openRuns, at, at)),
  };
}

function steering(openRuns: OpenRuns) {
  return {
    pause: method({ run, isPaused: z.boolean() }, ({ run, isPaused }) => openRuns.steered(run).setPaused(isPaused)),
    speed: method({ run, speed: z.number().min(0).max(1000) }, ({ run, speed }) => {
      openRuns.steered(run).speed = speed;
    }),
    step: method({ run }, ({ run }) => openRuns.steered(run).step()),
    join: method({ run }, ({ run }) => openRuns.steered(run).join()),
    walk: method({ run, to: z.union([id, z.array(z.number()).max(100)]) }, ({ run, to }) =>
      openRuns.steered(run).orders.walk(to),
    ),
    act: method({ run, step: z.union([step, z.literal("pass")]) }, async ({ run, step }) => {
      const { orders, run: live } = openRuns.steered(run);
      await orders.act(step as Step);
      const listener =
        step !== "pass" && live.world.verbs.find(({ name, speech }) => speech && name === step.verb)?.args[0];
      const isUnheard = listener && listener.type === "body" && !live.onlooker.isMinded(Number(step[listener.name]));
      return { isRefused: orders.isRefused(step), isUnheard: !!isUnheard };
    }),
    stop: method({ run }, ({ run }) => openRuns.steered(run).orders.stop()),
    curtain: method({ run, isOpen: z.boolean() }, ({ run, isOpen }) => openRuns.watches.get(run)?.setCurtain(isOpen)),
    start: method({ world: z.enum(bundledWorlds()) }, ({ world }) => openRuns.start(world)),
    restart: method(
      { run, ...Changes, seed: z.int().min(0).optional(), settingsAt: z.int().min(0).optional() },
      ({ run, ...changes }) => openRuns.restart(run, changes),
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
