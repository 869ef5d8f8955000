local check = require("support.check")
local rows = require("support.rows")
local scenario = require("scenario")
local tablua = require("tablua")

local function labels(t, head)
  local _, found = t:training(head)
  return found
end

scenario("the constants describe the training columns", function()
  local before = "move stage pass stalls last_verb last_outcome cause own_checks n"
  local after = "jev_p jev_margin ask_dates ask_counts ask_groups ask_delete ask_edit done"
  check.same(table.concat(tablua.columns, " "), before .. " " .. after)
  check.same({ tablua.before, tablua.categorical }, { 9, { 0, 1, 4, 5, 6 } })
end)

scenario("a row joins the state, the chosen candidate and the features", function()
  local t = rows.open()
  rows.step(t, "a", 3)
  -- stylua: ignore
  t:state({ task = "a", n = 3, stage = "building", passed = 1, total = 2, stalls = 4, last_verb = "look",
    last_outcome = "broken", cause = "typo", own_checks = 5 })
  t:candidates("a", 3, { { move = "look", jev_p = 0.2 }, { move = "fix", jev_p = 0.7, jev_margin = 0.5 } })
  t:features("a", 3, { ask_counts = 0.25, done = 0, other = 9 })
  check.same(t:training("progress"), {
    columns = tablua.columns,
    rows = { { "fix", "building", 0.5, 4, "look", "broken", "typo", 5, 3, 0.7, 0.5, -1, 0.25, -1, -1, -1, 0 } },
    keys = { { task = "a", n = 3 } },
  })
end)

scenario("missing values leave no holes, and before stops at nine columns", function()
  local t = rows.open()
  rows.step(t, "a", 1)
  check.same(t:training("progress").rows, { { "fix", "", -1, 0, "", "", "", 0, 1, -1, -1, -1, -1, -1, -1, -1, -1 } })
  local train = t:training("progress", { before = true })
  check.same({ #train.columns, train.rows }, { 9, { { "fix", "", -1, 0, "", "", "", 0, 1 } } })
end)

scenario("a handle may name its own feature columns", function()
  local t = tablua.open(require("host").db, { features = { "hunger" } })
  rows.step(t, "a", 1)
  t:features("a", 1, { hunger = 0.5 })
  local train = t:training("progress")
  check.same({ #train.columns, train.columns[12], train.rows[1][12] }, { 12, "hunger", 0.5 })
end)

scenario("tablua.row has the same defaults, and does not derive pass", function()
  check.same(tablua.row({ passed = 1, total = 2 }, "fix"), { "fix", "", -1, 0, "", "", "", 0, 0 })
  check.same(tablua.row({ pass = 0.5, cause = "typo", n = 2 }, "fix"), { "fix", "", 0.5, 0, "", "", "typo", 0, 2 })
end)

scenario("training needs a state, a decision and an outcome", function()
  local t = rows.open()
  for n, table_name in ipairs({ "state", "decision", "outcome" }) do
    rows.step(t, "a", n)
    t.db:exec("delete from tablua_" .. table_name .. " where n = ?", { n })
  end
  rows.step(t, "a", 4, "fix", "broken")
  check.same({ t:training("progress").keys, labels(t, "progress") }, { { { task = "a", n = 4 } }, { 0 } })
  check.same({ t:has_rows("progress", 1), t:has_rows("progress", 2) }, { true, false })
end)

scenario("tasks come in the order they were first written, and steps by n", function()
  local t = rows.open()
  for _, step in ipairs({ { "job-2", 10 }, { "job-10", 1 }, { "a", 1 }, { "job-2", 2 } }) do
    rows.step(t, step[1], step[2])
  end
  local keys = rows.open():training("progress").keys
  check.same(
    { check.pluck(keys, "task"), check.pluck(keys, "n") },
    { { "job-2", "job-2", "job-10", "a" }, { 2, 10, 1, 1 } }
  )
end)

scenario("ship covers tasks with a run, and needs both shipped and works", function()
  local t = rows.open()
  for _, task in ipairs({ "both", "shipped", "neither", "open" }) do
    rows.step(t, task, 1)
  end
  t:run({ task = "both", shipped = true, works = true })
  t:run({ task = "shipped", shipped = true, works = false })
  t:run({ task = "neither" })
  check.same(labels(t, "ship"), { 1, 0, 0 })
  check.same(t:tally("ship"), { rows = 3, positive = 1 })
end)

scenario("contrib covers steps labelled in hindsight, from a half up", function()
  local t = rows.open()
  rows.history(t, "a", 4, 0)
  t:label("a", 1, "contrib", 0.5, "jev_hindsight")
  t:label("a", 2, "contrib", 0.49, "jev_hindsight")
  t:label("a", 3, "contrib", 1, "person")
  t:label("a", 4, "other", 1, "jev_hindsight")
  check.same(labels(t, "contrib"), { 1, 0 })
end)

scenario("an effect head covers observed steps, and matches the keyword exactly", function()
  local t = rows.open()
  rows.history(t, "a", 4, 0)
  t:effects("a", 1, { { keyword = "Regressed" }, { keyword = "All Green", arg = "x" } })
  t:effects("a", 2, {})
  t:effects("a", 3, { { keyword = "all green" } })
  check.same(labels(t, "effect:All Green"), { 1, 0, 0 })
end)

scenario("an unknown head raises", function()
  local t = rows.open()
  check.raises("unknown head 'luck'", t.training, t, "luck")
  check.raises("unknown head", t.training, t, "effect:")
end)

scenario("a prediction is scored once its move was made and has an outcome", function()
  local t = rows.open()
  t:prediction("a", 1, "progress", "fix", 0.5)
  t:prediction("a", 1, "progress", "look", 0.9)
  t:prediction("a", 2, "progress", "fix", 0.75)
  t:prediction("a", 3, "progress", "fix", 0.1)
  check.same(t:scored("progress"), { n = 0, right = 0 })
  rows.history(t, "a", 1, 1)
  t:decision({ task = "a", n = 3, chosen = "fix", by = "jev" })
  check.same(t:scored("progress"), { n = 2, right = 1, brier = (0.25 + 0.5625) / 2 })
end)

scenario("another head is scored against its own label", function()
  local t = rows.open()
  rows.step(t, "a", 1)
  t:prediction("a", 1, "ship", "fix", 0.25)
  t:prediction("a", 1, "effect:Regressed", "fix", 0.25)
  check.same(t:scored("ship").n, 0)
  t:run({ task = "a", shipped = false })
  t:effects("a", 1, { { keyword = "Regressed" } })
  check.same(t:scored("ship"), { n = 1, right = 1, brier = 0.0625 })
  check.same(t:scored("effect:Regressed"), { n = 1, right = 0, brier = 0.5625 })
end)

scenario("a fit replaces the one before it", function()
  local t = rows.open()
  t:fit("progress", "t2", "old", 12)
  t:fit("progress", "t2", "new", 40)
  check.same({ t:fitted("progress", "t2"), t:fitted("progress", "t1") }, { { id = "new", rows = 40 } })
end)

local function buttons(count)
  local list = {}
  for id = 1, count do
    list[id] = { id = id, role = "button", label = string.format("b%d", id), order = id }
  end
  return list
end

local function press(t, task, n, list, id, outcome)
  t:controls(task, n, "press", "mail", list, id)
  t:outcome({ task = task, n = n, verb = "press", outcome = outcome or "complete" })
end

scenario("controls replace the step's rows, keep the first 200, and compare ids as text", function()
  local t = rows.open()
  t:controls("a", 1, "press", "mail", buttons(250), "7")
  check.same(t:count("control"), 200)
  t:controls("a", 1, "press", "mail", { { id = "2" }, { id = 3 } }, 4 / 2)
  check.same(check.pluck(rows.of(t, "control", "i"), "chosen"), { 1, 0 })
end)

scenario("control rows come in the order written, and count earlier successes", function()
  local t = rows.open()
  press(t, "b", 1, buttons(2), 2)
  press(t, "a", 1, buttons(2), 2, "broken")
  press(t, "b", 2, { { id = "x" }, buttons(2)[2] }, "x")
  press(t, "b", 3, buttons(2), nil)
  t:controls("b", 4, "press", "mail", buttons(2), 1)
  local train, found = t:training("control")
  check.same(train.columns, { "app", "verb", "role", "label", "order", "seen_ok" })
  check.same(train.rows, {
    { "mail", "press", "button", "b2", 2, 0 },
    { "mail", "press", "button", "b1", 1, 0 },
    { "mail", "press", "button", "b2", 2, 1 },
    { "mail", "press", "", "", 0, 0 },
    { "mail", "press", "button", "b2", 2, 1 },
  })
  check.same({ found, t:tally("control") }, { { 1, 0, 0, 1, 0 }, { rows = 5, positive = 2 } })
end)

scenario("at most 20 of the other controls follow, evenly spaced", function()
  local t = rows.open()
  press(t, "a", 1, buttons(66), 66)
  local orders = check.pluck(t:training("control").rows, 5)
  check.same({ #orders, orders[2], orders[3], orders[21], t:tally("control").rows }, { 21, 1, 4, 58, 21 })
end)

scenario("a control's prediction is scored by the chosen id and the step's progress", function()
  local t = rows.open()
  press(t, "a", 1, buttons(2), 2)
  t:prediction("a", 1, "control", "1", 0.1)
  t:prediction("a", 1, "control", "2", 0.75)
  check.same(t:scored("control"), { n = 1, right = 1, brier = 0.0625 })
end)
