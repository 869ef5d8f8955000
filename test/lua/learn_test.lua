local check = require("support.check")
local fakes = require("support.fakes")
local learn = require("agent.learn")
local ledger = require("agent.ledger")
local rows = require("support.rows")
local scenario = require("scenario")

local MOVES = { "look", "fix", "undo" }

local function ready(options, db)
  options = options or {}
  local t, ranker = rows.open(db), fakes.ranker({ fix = 0.8 })
  rows.history(t, "past", 9, 3)
  options.tablua, options.tabpfn = t, ranker
  return learn.new(options), ranker, t
end

local function with_setting(name, value, body)
  local usual = learn[name]
  learn[name] = value
  local ok, failure = pcall(body)
  learn[name] = usual
  assert(ok, failure)
end

scenario("the settings have their defaults", function()
  check.same({ learn.min_rows, learn.min_each, learn.refit, learn.per_run }, { 12, 3, 25, 20 })
  check.same({ learn.per_day, learn.model }, { 4000000, "v3.5-fast_default" })
end)

scenario("the switch, the port, the rows and the day refuse, in that order", function()
  local options = { on = function() return false end, memory = fakes.memory(learn.per_day) }
  local function rank() return learn.new(options):rank("step", {}, MOVES) end
  check.refused("turned off", rank())
  options.on = nil
  check.refused("not set up", rank())
  options.tabpfn = fakes.ranker()
  check.refused("no past outcomes", rank())
  options.tablua = rows.open()
  check.refused("today", rank())
  check.refused("used up", rank())
end)

scenario("a fit needs enough rows, and enough of each label", function()
  local t, ranker = rows.open(), fakes.ranker()
  local learner = learn.new({ tablua = t, tabpfn = ranker })
  for _, history in ipairs({ { 6, 5 }, { 10, 2 }, { 2, 10 } }) do
    rows.history(t, "past", history[1], history[2])
    check.refused("no past outcomes", learner:rank("step", {}, MOVES))
  end
  check.same(ranker.fits, {})
end)

scenario("a ranking fits, prices, predicts and sorts, with ties in the caller's order", function()
  local memory, logged = fakes.memory(), {}
  local learner, ranker, t = ready({ memory = memory, log = function(line) table.insert(logged, line) end })
  local ranking = learner:rank("step", { stage = "building", n = 2 }, MOVES)
  check.same(ranking, { { name = "fix", p = 0.8 }, { name = "look", p = 0.5 }, { name = "undo", p = 0.5 } })

  local train, labels = learner:training("step")
  check.same({ #train.columns, #train.rows, train.categorical }, { 9, 12, { 0, 1, 4, 5, 6 } })
  local options = { model = learn.model, cache = true, categorical = train.categorical }
  check.same(
    ranker.fits,
    { { train = { columns = train.columns, rows = train.rows }, labels = labels, options = options } }
  )
  check.same(t:fitted("progress", "t2"), { id = "fit-1", rows = 12 })
  check.same(
    ranker.estimates,
    { { operation = "cache_predict", model = learn.model, train_rows = 12, test_rows = 3, raw_columns = 9 } }
  )
  check.same(memory.charges, { { "step", 10000 } })
  check.same(ranker.predictions[1].test.rows[2], { "fix", "building", -1, 0, "", "", "", 0, 2 })
  check.same({ t:count("prediction"), logged }, { 0, { "fitted step on 12 rows" } })
end)

scenario("a fit is reused, by a later learner too, until refit rows are newer", function()
  local learner, ranker, t = ready()
  learner:rank("step", {}, MOVES)
  rows.history(t, "later", 24, 0)
  learn.new({ tablua = t, tabpfn = ranker }):rank("step", {}, MOVES)
  check.same({ #ranker.fits, ranker.predictions[2].id }, { 1, "fit-1" })
  rows.step(t, "later", 25)
  learner:rank("step", {}, MOVES)
  check.same({ t:fitted("progress", "t2"), ranker.predictions[3].id }, { { id = "fit-2", rows = 37 }, "fit-2" })
end)

scenario("between fits, ranking does not read the history", function()
  local db = rows.watched()
  local learner = ready(nil, db)
  learner:rank("step", {}, MOVES)
  db.rows_read = 0
  assert(learner:rank("step", { stalls = 1 }, MOVES))
  check.same(db.rows_read, 1)
end)

scenario("the run's allowance binds only what is not cached, and the cache ignores n", function()
  local learner, ranker, t = ready()
  with_setting("per_run", 1, function()
    assert(learner:rank("step", { n = 1 }, MOVES))
    check.refused("this run", learner:rank("step", { stalls = 1 }, MOVES))
    check.refused("used up", learner:rank("step", { stalls = 1 }, MOVES))
    assert(learner:rank("step", { n = 2, task = "now", at = 2 }, MOVES))
    check.same({ #ranker.estimates, #ranker.predictions }, { 1, 1 })
    check.same(check.pluck(rows.of(t, "prediction"), "n"), { 2, 2, 2 })
    learner:new_run()
    assert(learner:rank("step", { stalls = 1 }, MOVES))
  end)
end)

scenario("predictions are logged at step 0 by default", function()
  local learner, _, t = ready()
  learner:rank("step", { task = "now" }, { "fix" })
  check.same(rows.of(t, "prediction"), { { task = "now", n = 0, head = "progress", move = "fix", p = 0.8 } })
end)

scenario("a price that would pass the day's allowance is refused, and one that meets it is not", function()
  local memory = fakes.memory(learn.per_day - 9999)
  local learner, ranker = ready({ memory = memory })
  check.refused("today", learner:rank("step", {}, MOVES))
  check.same({ ranker.predictions, memory.charges }, { {}, {} })
  memory.spent = memory.spent - 1
  assert(learner:rank("step", {}, MOVES))
end)

scenario("a ledger keeps the day's spending in the database", function()
  local _, ranker, t = ready()
  local function rank()
    return learn.new({ tablua = t, tabpfn = ranker, memory = ledger.new(t) }):rank("step", {}, MOVES)
  end
  with_setting("per_day", 25000, function()
    assert(rank() and rank())
    check.refused("today", rank())
    t.clock = function() return "2030-01-02T00:00:00Z" end
    assert(rank())
  end)
end)

scenario("no allowance binds a free ranker", function()
  local _, embedded, t = ready()
  local memory = fakes.memory(learn.per_day)
  local learner =
    learn.new({ tablua = t, tabpfn = require("ports.ranker").new({ ranker = embedded }), memory = memory })
  for stalls = 0, learn.per_run do
    assert(learner:rank("step", { stalls = stalls }, MOVES))
  end
  check.same({ embedded.estimates, memory.charges }, { {}, {} })
end)

scenario("a failed prediction gets one fresh fit and one more try", function()
  local learner, ranker = ready()
  ranker.failures.predict = 1
  assert(learner:rank("step", {}, MOVES))
  check.same(check.pluck(ranker.predictions, "id"), { "fit-1", "fit-2" })
end)

scenario("a failing port is a refusal that gives its error", function()
  local learner, ranker = ready()
  for _, case in ipairs({ { "fit", 1 }, { "estimate", 1 }, { "predict", 2 } }) do
    ranker.failures[case[1]] = case[2]
    check.refused("could not be reached: " .. case[1] .. " is down", learner:rank("step", {}, MOVES))
  end
  ranker.predict = function() return { { 0.5, 0.5 } } end
  check.refused("no probability", learner:rank("step", {}, MOVES))
end)

scenario("controls are ranked by id, under their own head and schema", function()
  local t, ranker = rows.open(), fakes.ranker()
  local shown = { { id = 1, role = "button", label = "Send", order = 3 }, { id = 2 } }
  for n = 1, 6 do
    t:controls("past", n, "press", "mail", shown, 1)
    t:outcome({ task = "past", n = n, verb = "press", outcome = "complete" })
  end
  local ranking = learn.new({ tablua = t, tabpfn = ranker }):rank("control", { app = "mail", verb = "press" }, shown)
  check.same(check.pluck(ranking, "name"), { "1", "2" })
  check.same(
    ranker.predictions[1].test.rows,
    { { "mail", "press", "button", "Send", 3, 6 }, { "mail", "press", "", "", 0, 0 } }
  )
  check.same({ ranker.fits[1].options.categorical, t:fitted("control", "t1").rows }, { { 0, 1 }, 12 })
end)

scenario("the record says how predictions have done", function()
  local learner, _, t = ready()
  check.contains(learner:record_line("step"), "not scored")
  learner:rank("step", { task = "now", at = 1 }, MOVES)
  rows.step(t, "now", 1)
  check.same(learner:record("step"), { n = 1, right = 1, brier = 0.04 })
  check.contains(learner:record_line("step"), "1 of 1")
  check.contains(learner:record_line("step"), "Brier 0.04")
end)

scenario("an unknown checkpoint or setting raises", function()
  local learner = learn.new({})
  check.raises("unknown checkpoint", learner.rank, learner, "steps", {}, MOVES)
  check.raises('no key "tabfpn"', learn.new, { tabfpn = {} })
end)
