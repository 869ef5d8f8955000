// Villages of 24, 1,000 and 10,000 people, with their rows written to a file; and crowds in a space of three axes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHost, sqlite } from "../dist/index.js";
import { peakMegabytes, report, scratchFolder, secondsOf } from "./support.mjs";

const folder = scratchFolder();
const host = await createHost({ db: sqlite(join(folder, "runs.db")), limits: { timeMs: 600_000 } });

/** From the first tick, so the rows of everyone's first sight of their neighbours are counted. */
async function costOf(world, people, ticks) {
  let run;
  const founding = await secondsOf(async () => (run = await host.found(world, { params: { people } })));
  const seconds = await secondsOf(() => run.advance(ticks));
  await run.close();
  return { founding, micros: (1e6 * seconds) / (people * ticks) };
}

const [small, middling, large] = [
  await costOf("village", 24, 36_000),
  await costOf("village", 1000, 1000),
  await costOf("village", 10_000, 300),
];
const megabytes = peakMegabytes();

const swarm = join(folder, "swarm.lua");
writeFileSync(
  swarm,
  `local swarm = require("world").new({
    name = "swarm",
    params = { people = { default = 1, type = "integer" } },
    space = function(params) return { type = "grid", size = { 10, 10, params.people / 10 } } end,
  })
  swarm:kind({
    name = "gnat",
    state = { company = 0 },
    tick = function(me, w) w:wander(me) me.company = w:count(me, 2) end,
  })
  swarm:setup(function(w) for _ = 1, w.params.people do w:spawn("gnat", nil, w:empty_cell()) end end)
  return swarm`,
);
const [few, many] = [await costOf(swarm, 100, 300), await costOf(swarm, 10_000, 3)];
await host.close();

const baseline = ["of 24", small.micros];
report([
  { what: "village of 1,000, µs a body-tick", figure: middling.micros, baseline, atMost: 1.5 },
  { what: "village of 10,000, µs a body-tick", figure: large.micros, baseline, atMost: 1.5 },
  { what: "founding that village, s", figure: large.founding, atMost: 10 },
  { what: "its peak memory, MB", figure: megabytes, atMost: 1000 },
  { what: "10,000 counting neighbours in 3D, µs a body-tick", figure: many.micros, baseline: ["of 100", few.micros] },
]);
