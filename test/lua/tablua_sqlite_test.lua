-- The parts of Tablua that only SQLite has.
local check = require("support.check")
local rows = require("support.rows")
local scenario = require("scenario")

local function tasks(t) return check.pluck(t:training("progress").keys, "task") end

local function copy_step(t, name, task)
  for _, sql in ipairs({
    "insert into @.tablua_state (task, n) values (?, 1)",
    "insert into @.tablua_decision (task, n, chosen, \"by\") values (?, 1, 'fix', 'jev')",
    "insert into @.tablua_outcome (task, n, verb, outcome, progress) values (?, 1, 'fix', 'complete', 1)",
  }) do
    t.db:exec((string.gsub(sql, "@", name)), { task })
  end
end

scenario("only names that start with tablua_ are made", function()
  local function others(db) return db:exec("select name from sqlite_master where tbl_name not like 'tablua%'") end
  local before = others(require("host").db)
  check.same(others(rows.open().db), before)
end)

scenario("columns come in their documented order", function()
  local t = rows.open()
  for name, columns in pairs({
    state = "task n stage passed total pass stalls last_verb last_outcome cause pages_ok own_checks ask versions at",
    candidate = "task n move jev_p jev_conf jev_margin jev_form p_progress p_ship cost_q50 cost_q90 explored",
    decision = "task n chosen by propensity policy at",
    action = "task n i cmd file_kind op target bytes exit duration_ms",
    outcome = "task n verb outcome progress regressed same_failure passed total failing note",
    run = "task shipped answered works right changed steps cost at",
    feature = "task n name value form",
    effect = "task n keyword arg",
    label = "task n head source value at",
    prediction = "task n head move p",
    fit = "head schema id rows at",
    gate = "name predicate version retired_by",
    control = "task n i id app verb role label ord chosen",
  }) do
    local found = t.db:exec("select name from pragma_table_info(?) order by cid", { "tablua_" .. name })
    check.same(table.concat(check.pluck(found, "name"), " "), columns)
  end
end)

scenario("training lists the latest attached database first and the agent's own last", function()
  local t = rows.open()
  rows.step(t, "own", 1)
  t:attach("older", ":memory:")
  t:attach("newer", ":memory:")
  copy_step(t, "older", "ann|job")
  copy_step(t, "newer", "bob|job")
  check.same(tasks(t), { "bob|job", "ann|job", "own" })
  check.same(t:tally("progress"), { rows = 3, positive = 3 })
end)

scenario("rows join only within one database", function()
  local t = rows.open()
  t:attach("shared", ":memory:")
  copy_step(t, "shared", "job")
  t:run({ task = "job", shipped = true, works = true })
  check.same(t:training("ship").rows, {})
end)

scenario("writes, count, scored and fitted see only the agent's own rows", function()
  local t = rows.open()
  t:attach("shared", ":memory:")
  copy_step(t, "shared", "job")
  t.db:exec("insert into shared.tablua_fit (head, schema, id, rows) values ('progress', 't2', 'theirs', 1)")
  t:prediction("job", 1, "progress", "fix", 1)
  check.same({ t:count("state"), t:scored("progress").n, t:fitted("progress", "t2") }, { 0, 0 })
  check.same(t.db:exec("select * from shared.tablua_prediction"), {})
end)

scenario("an attached name must be an identifier, and may be an SQL keyword", function()
  local t = rows.open()
  for _, name in ipairs({ "1st", "a-b", 'a"; select 1', "" }) do
    check.raises("is not a name", t.attach, t, name, ":memory:")
  end
  t:attach("order", ":memory:")
  check.same(tasks(t), {})
end)

scenario("tasks that plain SQL put in come first, in natural order", function()
  local t = rows.open()
  rows.step(t, "a", 1)
  copy_step(t, "main", "job-10")
  copy_step(t, "main", "job-2")
  check.same(tasks(t), { "job-2", "job-10", "a" })
end)
