// Database rows into Lua: through the host's whole path, and through wasmoon's own conversion.
import { LuaFactory } from "wasmoon";
import { createHost } from "../dist/index.js";
import { report } from "./support.mjs";

const ROUNDS = 5;
const ROWS_A_ROUND = 20_000;

// Every value differs from row to row, but for the move, so nothing is gained by repeats.
const rowsOf = (count) =>
  Array.from({ length: count }, (_, i) => ({
    task: `task-${i}`,
    n: i + 1,
    move: ["fix", "look", "undo"][i % 3],
    p: (i + 0.5) / 7919,
    at: new Date(1.7e12 + i * 1000).toISOString(),
  }));

// Each side runs this same Lua, and gives the seconds of each round.
const timed = (work) => `
  local rounds = {}
  for round = 1, ${ROUNDS} do
    local started = now()
    for _ = 1, calls do ${work} end
    rounds[round] = now() - started
  end
  table.sort(rounds)
  return rounds[${Math.ceil(ROUNDS / 2)}]`;

async function ours(rows, calls, work) {
  const host = await createHost({ db: { exec: (sql) => (sql === "rows" ? rows : []), batch() {} } });
  const prelude = `
    local db, now, calls = require("host").db, os.clock, ...
    local function fetch() return db:exec("rows") end`;
  return host.eval(prelude + timed(work), calls).finally(() => host.close());
}

async function theirs(rows, calls, work) {
  const lua = await new LuaFactory().createEngine({ enableProxy: false });
  const given = { calls, fetch: () => rows, now: () => performance.now() / 1000 };
  for (const [name, value] of Object.entries(given)) lua.global.set(name, value);
  return lua.doString(timed(work));
}

const results = [];
for (const count of [10, 100, ROWS_A_ROUND]) {
  const measured = [rowsOf(count), ROWS_A_ROUND / count, `assert(#fetch() == ${count})`];
  results.push({
    what: `rows into Lua, ${count.toLocaleString("en")} a call, rows/s`,
    figure: ROWS_A_ROUND / (await ours(...measured)),
    baseline: ["wasmoon's own", ROWS_A_ROUND / (await theirs(...measured))],
    atLeast: 3,
  });
}
report(results);
