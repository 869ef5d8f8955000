// Peak memory of the command line on runs that write many rows, or in which many bodies die.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, report, scratchFolder } from "./support.mjs";

const MOST_MEGABYTES = 250;

const folder = scratchFolder();
const [file, peak] = ["runs.db", "peak"].map((name) => join(folder, name));

function written(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const tellsPeak = written(
  "peak.cjs",
  `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
);

const crowd = written(
  "crowd.lua",
  `local crowd = require("world").new({ name = "crowd", space = { type = "grid", width = 30, height = 30 } })
  crowd:kind({
    name = "person",
    sight = 3,
    tick = function(me, w)
      w:wander(me)
      if (w.tick + me.id) % 10 == 0 then w:event("wave", { text = "person " .. me.id .. " waved at " .. w.tick, by = me, at = me }) end
    end,
  })
  crowd:setup(function(w) for _ = 1, 300 do w:spawn("person", nil, w:empty_cell()) end end)
  return crowd`,
);

const mayflies = written(
  "mayflies.lua",
  `local pond = require("world").new({ name = "mayflies", space = { type = "grid", width = 100, height = 100 } })
  pond:kind({
    name = "mayfly",
    sight = 1,
    state = { age = 0 },
    tick = function(me, w)
      me.age = me.age + 1
      if me.age < 10 then return end
      w:kill(me)
      w:spawn("mayfly", nil, w:empty_cell())
    end,
  })
  pond:setup(function(w) for i = 1, 200 do w:spawn("mayfly", { age = i % 10 }, w:empty_cell()) end end)
  return pond`,
);

const tracked = written(
  "tracked.lua",
  `local poll = require("world").new({ name = "poll", space = { type = "aspatial" }, measure_every = 1 })
  poll:kind({
    name = "voter",
    count = 1000,
    state = { opinion = 0 },
    track = { "opinion" },
    tick = function(me) me.opinion = me.opinion + math.random() - 0.5 end,
  })
  return poll`,
);

const reviews = written(
  "review.mjs",
  `import { createHost, sqlite } from ${JSON.stringify(new URL("../dist/index.js", import.meta.url))};
  const host = await createHost({ db: sqlite(${JSON.stringify(file)}) });
  const review = await host.review(process.argv[2]);
  const last = await review.lastTick();
  const look = async (onlooker) => [await onlooker.scene(), await onlooker.memories({ bodies: [1] })];
  await review.at(last, look);
  await review.survey();
  for (const share of [0.9, 0.1, 0.5]) await review.at(Math.floor(share * last), look);
  await host.close();`,
);

const rows = [];
function measured(what, ...args) {
  // Every death is told on stderr.
  const stdio = ["ignore", "pipe", "ignore"];
  const printed = execFileSync(process.execPath, ["--require", tellsPeak, ...args], { stdio });
  rows.push({ what: `${what}, peak MB`, figure: readFileSync(peak, "utf8") / 1024, atMost: MOST_MEGABYTES });
  return printed;
}
const command = (what, ...args) => JSON.parse(measured(what, CLI, ...args, "--db", file, "--json"));

const { run, tick, rows: count } = command("a crowd that writes 3 million rows", "run", crowd, "--ticks", "8000");
if (count < 3e6) throw new Error(`the crowd wrote only ${count} rows`);
command("`resume` of that run", "resume", run, "--ticks", "10");
command("`fork` near its end", "fork", run, "--at", `${tick - 77}`, "--ticks", "10");
measured("a review of it, with a survey", reviews, run);
command("200 bodies that live 10 ticks, for 100,000 ticks", "run", mayflies, "--ticks", "100000");
const poll = command("1,000 bodies tracked at each of 1,000 ticks", "run", tracked, "--ticks", "1000");
const exported = join(folder, "tracks.csv");
measured("`export` of those tracks", CLI, "export", poll.run, "--db", file, "--table", "tracks", "--out", exported);
const lines = readFileSync(exported, "utf8").split("\n").length - 2;
if (lines !== 1e6) throw new Error(`the export has ${lines} rows`);
report(rows);
