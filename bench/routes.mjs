// Residents who walk between their own homes and a well, in a town of 25 and one of 256, with and without a door that
// keeps changing the map.     node bench/routes.mjs [runtime]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "../dist/index.js";
import { report, scratchFolder, secondsOf } from "./support.mjs";

const [runtime = "wasmoon"] = process.argv.slice(2);
const TICKS = 500;

const TOWN = `
local function space(params)
  local rows = {}
  for _ = 1, params.side do
    for _, row in ipairs({ "#######.", "#H....#.", "#.....#.", "##D####.", "........" }) do
      rows[#rows + 1] = string.rep(row, params.side)
    end
  end
  rows[#rows + 1] = "W.G"
  return { type = "grid", map = rows, legend = { H = "home", D = "door", W = "well", G = "gate" } }
end
local town = require("world").new({ name = "town", space = space, params = { side = 5, swings = false } })
town:door({ name = "door" })
town:door({ name = "gate" })
town:place({ name = "home", fill = true, separate = true })
town:kind({ name = "resident", state = { home = "", goal = "well" }, tick = function(me, w)
  if not w:walk(me, me.goal) then me.goal = me.goal == "well" and me.home or "well" end
end })
town:setup(function(w)
  for _, home in ipairs(w:places_called("home")) do
    w:spawn("resident", { home = home }, w:nearest({ x = 0, y = 0 }, home))
  end
end)
town:rule({ every = 50, run = function(w)
  if w.params.swings then w:object("gate").open = not w:object("gate").open end
end })
return town`;

const world = join(scratchFolder(), "world.lua");
writeFileSync(world, TOWN);
const host = await createHost({ runtime, limits: { timeMs: 600_000 } });

async function microsecondsPerStep(params) {
  const run = await host.found(world, { params });
  const seconds = await secondsOf(() => run.advance(TICKS));
  await run.close();
  return (1e6 * seconds) / (TICKS * params.side ** 2);
}

await microsecondsPerStep({ side: 5 });
const small = await microsecondsPerStep({ side: 5 });
const swinging = await microsecondsPerStep({ side: 5, swings: true });
const large = await microsecondsPerStep({ side: 16 });
await host.close();

report([
  {
    what: "a step among 25 homes, a door moving every 50 ticks, µs",
    figure: swinging,
    baseline: ["no door moving", small],
  },
  { what: "a step among 256 homes, µs", figure: large, baseline: ["25 homes", small] },
]);
