local check = require("support.check")
local calendar = require("calendar")
local host = require("host")
local rows = require("support.rows")
local scenario = require("scenario")
local tablua = require("tablua")

local NOW = rows.NOW

scenario("opening twice loses nothing, and stores the version", function()
  rows.step(rows.open(), "a", 1)
  local t = rows.open()
  assert(t.db == host.db)
  check.same(t:count("state"), 1)
  check.same(rows.of(t, "meta"), { { key = "version", value = "7" } })
end)

scenario("opening refuses a missing database and a misspelt setting", function()
  check.raises("needs a database", tablua.open)
  check.raises('no key "clok"', tablua.open, host.db, { clok = os.time })
end)

scenario("the default clock gives UTC in ISO 8601", function()
  assert(string.find(tablua.open(host.db).clock(), "^%d%d%d%d%-%d%d%-%d%dT%d%d:%d%d:%d%dZ$"))
  check.same(calendar.text(951868799), "2000-02-29T23:59:59Z")
  check.same(calendar.text(4107542400.0), "2100-03-01T00:00:00Z")
end)

scenario("a write replaces the whole row, and what is left out returns to its default", function()
  local t = rows.open()
  t:state({ task = "a", n = 1, stage = "building", passed = 1, total = 4, stalls = 2, pages_ok = true, cause = "typo" })
  t:state({ task = "a", n = 1 })
  -- stylua: ignore
  check.same(rows.of(t, "state"), { { task = "a", n = 1, stage = "", stalls = 0, last_verb = "", last_outcome = "",
    cause = "", own_checks = 0, ask = "", versions = "{}", at = NOW } })
end)

scenario("each table has its defaults", function()
  local t = rows.open()
  t:candidates("a", 1, { { move = "fix" } })
  t:decision({ task = "a", n = 1, chosen = "fix", by = "jev" })
  t:action({ task = "a", n = 1, i = 1, exit = 0 })
  t:outcome({ task = "a", n = 1, verb = "fix", outcome = "denied" })
  t:run({ task = "a" })
  t:label("a", 1, "contrib", 0.25, "person")
  t:gate({ name = "green", predicate = "pass == 1" })
  check.same(rows.of(t, "candidate"), { { task = "a", n = 1, move = "fix", jev_form = "choice", explored = 0 } })
  check.same(rows.of(t, "decision"), { { task = "a", n = 1, chosen = "fix", by = "jev", policy = "", at = NOW } })
  check.same(
    rows.of(t, "action"),
    { { task = "a", n = 1, i = 1, cmd = "", file_kind = "", op = "", target = "", exit = 0 } }
  )
  -- stylua: ignore
  check.same(rows.of(t, "outcome"), { { task = "a", n = 1, verb = "fix", outcome = "denied", progress = 0,
    regressed = 0, same_failure = 0, failing = "[]", note = "" } })
  check.same(rows.of(t, "run"), { { task = "a", at = NOW } })
  check.same(
    rows.of(t, "label"),
    { { task = "a", n = 1, head = "contrib", source = "person", value = 0.25, at = NOW } }
  )
  check.same(rows.of(t, "gate"), { { name = "green", predicate = "pass == 1", version = 1 } })
end)

scenario("booleans are stored as 1 and 0, and JSON text as it was given", function()
  local t = rows.open()
  t:run({ task = "a", shipped = true, answered = false, works = true, right = false, changed = true, cost = 0.125 })
  t:state({ task = "a", n = 1, pages_ok = false, versions = '{"a": 1}' })
  check.same(
    rows.of(t, "run"),
    { { task = "a", shipped = 1, answered = 0, works = 1, right = 0, changed = 1, cost = 0.125, at = NOW } }
  )
  check.same(t.db:exec("select pages_ok, versions from tablua_state"), { { pages_ok = 0, versions = '{"a": 1}' } })
end)

scenario("a missing or mistyped field is refused by name", function()
  local t = rows.open()
  check.raises("decision row needs 'by'", t.decision, t, { task = "a", n = 1, chosen = "fix" })
  check.raises("state row needs 'task'", t.state, t, { n = 1 })
  check.raises("'n' of the state row must be a whole number", t.state, t, { task = "a", n = 1.5 })
  check.raises("'versions' of the state row must be text", t.state, t, { task = "a", n = 1, versions = {} })
end)

scenario("pass is passed over total, or else the caller's own", function()
  local t = rows.open()
  t:state({ task = "a", n = 1, passed = 1, total = 4, pass = 0.9 })
  t:state({ task = "a", n = 2, passed = 0, total = 0, pass = 0.9 })
  t:state({ task = "a", n = 3, passed = 2 })
  check.same(t.db:exec("select pass from tablua_state order by n"), { { pass = 0.25 }, { pass = 0.9 }, {} })
end)

scenario("candidates and features leave the step's other entries in place", function()
  local t = rows.open()
  t:candidates("a", 1, { { move = "fix", jev_p = 0.5 }, { move = "look", jev_p = 0.25 } })
  t:candidates("a", 1, { { move = "fix", jev_p = 0.75 } })
  t:features("a", 1, { done = 0.5, ask_edit = 0.25 }, "noul")
  t:features("a", 1, { done = 1 })
  check.same(check.pluck(rows.of(t, "candidate", "move"), "jev_p"), { 0.75, 0.25 })
  check.same(check.pluck(rows.of(t, "feature", "name"), "value"), { 0.25, 1 })
  check.same(check.pluck(rows.of(t, "feature", "name"), "form"), { "noul", "" })
end)

scenario("effects replace the step's set, and none leaves a marker", function()
  local t = rows.open()
  t:effects("a", 1, { { keyword = "Regressed" }, { keyword = "Stage Became", arg = "done" } })
  check.same(check.pluck(rows.of(t, "effect", "keyword"), "arg"), { "", "done" })
  t:effects("a", 1, {})
  check.same(rows.of(t, "effect"), { { task = "a", n = 1, keyword = "", arg = "" } })
end)

scenario("count takes only the short name of a table", function()
  local t = rows.open()
  check.same(t:count("control"), 0)
  for _, name in ipairs({ "meta", "unit", "tablua_state", "state; select 1" }) do
    check.raises("unknown table", t.count, t, name)
  end
end)

scenario("the progress rule takes the first line that applies", function()
  local function progress(verb, outcome, passed, before)
    return tablua.progress({ verb = verb, outcome = outcome, passed = passed }, before)
  end
  check.same(progress("rewrite", "broken", 2, { passed = 1, total = 3 }), 1)
  check.same(progress("look", "no_effect", 1, { passed = 1, total = 3 }), 0)
  for _, change in ipairs({
    "write_feature",
    "write_steps",
    "write_code",
    "write_page",
    "fix_failure",
    "rewrite",
    "undo",
  }) do
    check.same(progress(change, "complete", 1, { passed = 1, total = 3 }), 0, change)
  end
  check.same(progress("look", "complete", 1, { passed = 1, total = 3 }), 1)
  check.same(progress("rewrite", "complete", nil, { passed = 1, total = 3 }), 1)
  check.same(progress("rewrite", "complete", 1, { passed = 1 }), 1)
  check.same(progress("rewrite", "complete", 1, { passed = 3, total = 3 }), 1)
  check.same(progress("rewrite", "complete", 1, nil), 1)
end)

scenario("a program may add its own changes", function()
  tablua.changes.paint = true
  local made = tablua.progress({ verb = "paint", outcome = "complete", passed = 1 }, { passed = 1, total = 2 })
  tablua.changes.paint = nil
  check.same(made, 0)
end)

scenario("an outcome is judged against its step's stored state", function()
  local t = rows.open()
  t:state({ task = "a", n = 1, passed = 1, total = 3 })
  check.same(t:outcome({ task = "a", n = 1, verb = "rewrite", outcome = "complete", passed = 1 }), 0)
  check.same(t:outcome({ task = "a", n = 2, verb = "rewrite", outcome = "complete", passed = 1 }), 1)
  check.same(check.pluck(rows.of(t, "outcome"), "progress"), { 0, 1 })
end)

scenario("under the strict rule, breaking a passing suite is not progress", function()
  local t = tablua.open(host.db, { progress = tablua.strict_progress })
  t:state({ task = "a", n = 1, passed = 3, total = 3 })
  check.same(t:outcome({ task = "a", n = 1, verb = "rewrite", outcome = "complete", passed = 2 }), 0)
  check.same(t:outcome({ task = "a", n = 1, verb = "rewrite", outcome = "complete", passed = 3 }), 1)
end)

scenario("atomically sends one batch, in which an outcome sees its state", function()
  local db = rows.watched()
  local t = rows.open(db)
  db.calls = {}
  t:atomically(function()
    t:state({ task = "a", n = 1, passed = 1, total = 3 })
    check.same(t:outcome({ task = "a", n = 1, verb = "rewrite", outcome = "complete", passed = 1 }), 0)
  end)
  assert(#db.calls == 1 and db.calls[1].batch)
end)

scenario("an error inside atomically writes nothing, and the handle lives on", function()
  local t = rows.open()
  check.raises("halfway", t.atomically, t, function()
    t:state({ task = "a", n = 1 })
    error("halfway")
  end)
  t:state({ task = "b", n = 1 })
  check.same(check.pluck(rows.of(t, "state"), "task"), { "b" })
end)

scenario("a database with only exec is enough", function()
  local t = rows.open({ exec = function(_, sql, params) return host.db:exec(sql, params) end })
  rows.step(t, "a", 1)
  check.same(t:tally("progress"), { rows = 1, positive = 1 })
end)

scenario("a new task's id is unused, even by rows that plain SQL put in", function()
  local t = rows.open()
  t.db:exec("insert into tablua_state (task, n) values ('task-2', 1)")
  check.same({ t:new_task(), rows.open():new_task() }, { "task-1", "task-3" })
end)

scenario("a long list of candidates is written whole, and a move named twice keeps its later row", function()
  local t, list = require("tablua").open(require("host").db), {}
  for index = 1, 70 do
    list[index] = { move = string.format("m%d", index), jev_p = 0.25 }
  end
  list[71] = { move = "m70", jev_p = 0.5 }
  t:candidates("job", 1, list)
  check.same(
    { t:count("candidate"), t.db:exec("select move from tablua_candidate where jev_p = 0.5") },
    { 70, { { move = "m70" } } }
  )
end)
