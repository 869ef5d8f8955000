// Database rows into Lua: through the host's whole path, and through wasmoon's own conversion.
import { LuaFactory } from "wasmoon";
import { createHost } from "../dist/index.js";

const ROUNDS = 5;
const ROWS_A_ROUND = 50_000;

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

console.log("rows a call   Moonvale, rows/s   wasmoon's own, rows/s   ratio");
for (const count of [10, 100, 1000, 50_000]) {
  const [rows, calls] = [rowsOf(count), ROWS_A_ROUND / count];
  const work = `assert(#fetch() == ${count})`;
  const [a, b] = [ROWS_A_ROUND / (await ours(rows, calls, work)), ROWS_A_ROUND / (await theirs(rows, calls, work))];
  const cells = [count, Math.round(a), Math.round(b)].map((x, i) => x.toLocaleString("en").padStart([11, 18, 23][i]));
  console.log(cells.join(" "), (a / b).toFixed(1).padStart(7));
}
