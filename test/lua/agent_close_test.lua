local check = require("support.check")
local fakes = require("support.fakes")
local rows = require("support.rows")
local scenario = require("scenario")

scenario("closing numbers the step and tells the listeners, whatever stepping raises", function()
  local heard = {}
  local a, req = fakes.agent({
    log = function(line) table.insert(heard, line) end,
    stepping = function(phase, step)
      table.insert(heard, phase .. " " .. step.verb)
      error("ignored")
    end,
  })
  local step = { verb = "fix", lines = { "one", "two" }, note = "note" }
  a:close(req, step)
  check.same({ step.n, req.steps, heard }, { 1, { step }, { "done fix", "one", "two", "note" } })
  check.raises("already closed", a.close, a, req, step)
end)

scenario("a step with no outcome is not learned from", function()
  local t, memory = rows.open(), fakes.memory()
  local a, req = fakes.agent({ tablua = t, memory = memory }, { after = error })
  a:close(req, { verb = "think", lines = {} })
  check.same({ t:count("state"), t:count("outcome"), memory.steps }, { 0, 0, {} })
end)

scenario("the memory hears the step and what led to it", function()
  local memory = fakes.memory()
  local a, req = fakes.agent({ memory = memory })
  req.stage, req.pass = "building", 0.5
  a:close(req, { verb = "look", outcome = "no_effect" })
  a:close(req, { verb = "fix", outcome = "broken", note = "bent", app = "shed" })
  -- stylua: ignore
  check.same(memory.steps[2], { "remembered", { n = 2, verb = "fix", app = "shed", fails = 1, last_verb = "look",
    last_outcome = "no_effect", outcome = "broken", evidence = "bent", stage = "building", pass = 0.5 } })
end)

scenario("with no memory, each request gets an unused task, which the host may replace", function()
  local t = rows.open()
  local a, first = fakes.agent({ tablua = t, jev = fakes.jev({ fix = 1 }) })
  fakes.turn(a, first)
  local b, second = fakes.agent({ tablua = rows.open(), jev = fakes.jev({ fix = 1 }) })
  assert(second.task ~= first.task)
  second.task = "mine"
  fakes.turn(b, second)
  check.same(check.pluck(t:training("progress").keys, "task"), { first.task, "mine" })
end)

scenario("the state row is as it stood at the decision", function()
  local t = rows.open()
  local a, req = fakes.agent({ tablua = t, jev = fakes.jev({ fix = 1 }) }, {
    act = function(_, req, _, step)
      req.stage, req.pass, step.outcome = "later", 1, "broken"
    end,
  })
  req.stage, req.pass = "building", 0.25
  fakes.turn(a, req)
  fakes.turn(a, req)
  check.same(t:training("progress", { before = true }).rows, {
    { "fix", "building", 0.25, 0, "", "", "", 0, 1 },
    { "fix", "later", 1, 0, "fix", "broken", "", 0, 2 },
  })
end)

scenario("every option has a candidate row, and the decision says who made it", function()
  local t = rows.open()
  local jev = fakes.jev({ fix = 0.5, look = 0.25, undo = 0.125, answer = 0.125 })
  fakes.turn(fakes.agent({ tablua = t, jev = jev, explore = 0.5, random = function() return 0 end }))
  local candidates = rows.of(t, "candidate", "move")
  check.same(check.pluck(candidates, "move"), { "answer", "fix", "look", "publish", "undo" })
  check.same(check.pluck(candidates, "jev_p"), { 0.125, 0.5, 0.25, nil, 0.125 })
  check.same(check.pluck(candidates, "explored"), { 0, 0, 1, 0, 0 })
  check.same({ candidates[3].jev_conf, candidates[3].jev_margin, candidates[2].jev_margin }, { 0.7, -0.25, 0.25 })
  local decision = rows.of(t, "decision")[1]
  check.same(
    { decision.chosen, decision.by, decision.propensity, decision.policy },
    { "look", "explore", 0.25, "evidence" }
  )
end)

scenario("a step that the host made is not credited to Jev", function()
  local t = rows.open()
  local a, req = fakes.agent({ tablua = t })
  a:close(req, { verb = "fix", outcome = "complete" })
  check.same(rows.of(t, "decision")[1].by, "host")
end)

scenario("a world's test counts decide progress, and its effects are kept", function()
  local t, counts = rows.open(), { 2, 1, 3 }
  local a, req = fakes.agent({ tablua = t, jev = fakes.jev({ undo = 1 }) }, {
    act = function(_, req, _, step)
      req.passed, step.outcome, step.effects = table.remove(counts, 1), "complete", {}
    end,
  })
  req.passed, req.total = 2, 4
  for _ = 1, 3 do
    fakes.turn(a, req)
  end
  check.same(check.pluck(rows.of(t, "outcome"), "progress"), { 0, 0, 1 })
  check.same(check.pluck(rows.of(t, "outcome"), "regressed"), { 0, 1, 0 })
  check.same({ check.pluck(rows.of(t, "state"), "pass"), t:count("effect") }, { { 0.5, 0.5, 0.25 }, 3 })
end)

scenario("a step is one batch, written before world.after runs", function()
  local db, seen = rows.watched(), nil
  local a, req = fakes.agent(
    { tablua = rows.open(db), jev = fakes.jev({ fix = 1 }) },
    { after = function() seen = #db.calls end }
  )
  db.calls = {}
  fakes.turn(a, req)
  assert(seen == 1 and #db.calls == 1 and db.calls[1].batch)
end)

scenario("another agent resumes a request from its rows", function()
  local world = { after = function(_, req) req.repeats = #req.steps end }
  local a, req = fakes.agent({ tablua = rows.open(), jev = fakes.jev({ fix = 1 }) }, world)
  req.guidance, req.parts, req.part, req.own = "go left", { "dig", "plant" }, 2, { posts = 3 }
  a:close(req, { verb = "think", lines = { "guidance: go left" } })
  fakes.turn(a, req)

  local b = fakes.agent({ tablua = rows.open(), jev = fakes.jev({ look = 1 }) })
  b.history:clear()
  local resumed = b:resume(req.task)
  check.same(resumed, req)
  check.same(b.history:render("Wren"), a.history:render("Wren"))
  fakes.turn(b, resumed)
  check.same(rows.of(b.env.tablua, "state")[2].last_verb, "fix")
  check.same(check.pluck(b.env.tablua:training("progress").keys, "n"), { 2, 3 })
end)

scenario("a resume names the fields that could not be saved", function()
  local a, req = fakes.agent({ tablua = rows.open(), jev = fakes.jev({ fix = 1 }) })
  req.callback = print
  fakes.turn(a, req)
  check.same(a:resume(req.task).unsaved, { "callback" })
end)

scenario("an unknown or damaged request does not resume", function()
  local t = rows.open()
  local a, req = fakes.agent({ tablua = t, jev = fakes.jev({ fix = 1 }) })
  check.refused("has been saved", a:resume(req.task))
  fakes.turn(a, req)
  t.db:exec("delete from tablua_saved_step")
  check.refused("damaged", a:resume(req.task))
end)
