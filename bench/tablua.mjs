// Whole steps written to a file, and a long history read back.   node bench/tablua.mjs [runtime]
import { join } from "node:path";
import { LuaFactory } from "wasmoon";
import { createHost, sqlite } from "../dist/index.js";
import { median, report, scratchFolder } from "./support.mjs";

const [STEPS, HISTORY, TASK_STEPS] = [3000, 100_000, 50];

// Each step writes a state, six candidates, a decision, an outcome, and what a resume needs.
const WRITE = `local host, steps, task_steps = require("host"), ...
  local chances = { glue = 0.31, nail = 0.23, oil = 0.17, paint = 0.13, patch = 0.09, sand = 0.07 }
  local decider = { decide = function() return { next = { choice = "glue", probabilities = chances } } end }
  local a = require("agent").new({ decider = decider, tablua = require("tablua").open(host.db) }, {
    question = function() return { kind = "choice", text = "Which move?", options = chances } end,
    state = function() return "A board is cracked." end,
    act = function(_, _, _, step) step.outcome, step.note = "complete", "glued the board" end,
  })
  local started = host.now()
  for _ = 1, steps / task_steps do
    require("agent.loop").run(a, a:begin("Mend the fence"), { max_steps = task_steps })
  end
  return steps / (host.now() - started)`;

const READ = `local host = require("host")
  local t, started = require("tablua").open(host.db), host.now()
  assert(#t:training("progress").rows == ...)
  return host.now() - started`;

const RANK = `local host = require("host")
  local t = require("tablua").open(host.db)
  local learner = require("agent.learn").new({ tablua = t, ranker = host.ranker })
  local function seconds(n)
    local started = host.now()
    assert(learner:rank("step", { task = "new", at = n, stalls = n }, { "glue", "nail", "oil" }))
    learner:recent_record_line("step")
    return host.now() - started
  end
  return { seconds(1), seconds(2), seconds(3), seconds(4) }`;

/** Copies the written tasks under new names until there are HISTORY steps. */
async function lengthen(db) {
  const copies = `(with recursive c(i) as (select 1 union all select i + 1 from c where i < ${HISTORY / STEPS}) select i from c)`;
  for (const table of ["task_order", "state", "candidate", "decision", "outcome"]) {
    const columns = (await db.exec(`select name from pragma_table_info('tablua_${table}')`)).map(({ name }) => name);
    const values = columns.map((name) => ({ task: "i || task", ord: "i * 1000 + ord" })[name] ?? `"${name}"`);
    await db.exec(`insert into tablua_${table} select ${values} from ${copies}, tablua_${table}`);
  }
  await db.exec(`delete from tablua_outcome where rowid > ${HISTORY};
    update tablua_outcome set progress = n % 2;
    insert into tablua_prediction select task, n, 'progress', move, jev_p from tablua_candidate`);
}

/** The baseline: the same rows, through wasmoon's own conversion. */
async function conversionSeconds(value) {
  const engine = await new LuaFactory().createEngine({ enableProxy: false });
  const startedMs = performance.now();
  engine.global.set("rows", value);
  const seconds = (performance.now() - startedMs) / 1000;
  engine.global.close();
  return seconds;
}

const file = sqlite(join(scratchFolder(), "steps.db"));
let longest = { rows: [], seconds: 0 };
const db = {
  ...file,
  async exec(sql, params) {
    const [startedMs, rows] = [performance.now(), await file.exec(sql, params)];
    if (rows.length === HISTORY) longest = { rows, seconds: (performance.now() - startedMs) / 1000 };
    return rows;
  },
};
const host = await createHost({ db, runtime: process.argv[2], limits: { timeMs: 120_000 } });
try {
  const written = await host.eval(WRITE, STEPS, TASK_STEPS);
  await lengthen(db);
  const training = await host.eval(READ, HISTORY);
  const { rows, seconds: query } = longest;
  const crossing = await host.eval({
    source: "local host = require('host') local at = host.now() host.rows() return host.now() - at",
    ports: { rows: () => rows },
  });
  const converted = await conversionSeconds(rows);
  const [first, ...later] = await host.eval(RANK);
  report([
    { what: "whole steps written to a file, steps/s", figure: written },
    { what: "`t:training` over 100,000 steps, s", figure: training, baseline: ["its query", query] },
    {
      what: "those rows into Lua, rows/s",
      figure: HISTORY / crossing,
      baseline: ["wasmoon's own", HISTORY / converted],
      atLeast: 3,
    },
    { what: "the first ranking, with its fit, s", figure: first },
    { what: "each later ranking, ms", figure: 1000 * median(later) },
  ]);
} finally {
  await host.close();
}
