local check = require("support.check")
local fakes = require("support.fakes")
local loop = require("agent.loop")
local rows = require("support.rows")
local scenario = require("scenario")

local function returning(result)
  return { act = function() return result end }
end

scenario("the loop runs until Jev answers, and the judge's flags become the run row", function()
  local t, jev = rows.open(), fakes.jev({ fix = 1 })
  jev.cost = 0.25
  local a, req = fakes.agent({ jev = jev, tablua = t }, { after = function() jev.choice = "answer" end })
  local ending = loop.run(a, req, { judge = function() return { shipped = true, works = false } end })
  check.same(ending, { stop = "answered", steps = 1, cost = 0.5 })
  check.same(
    rows.of(t, "run"),
    { { task = req.task, shipped = 1, works = 0, answered = 1, steps = 1, cost = 0.5, at = rows.NOW } }
  )
end)

scenario("steps are limited, to 50 by default, and the limit counts those before a resume", function()
  local a, req = fakes.agent({ jev = fakes.jev({ fix = 1 }), tablua = rows.open() })
  check.same(
    loop.run(a, req, { max_steps = 2 }),
    { stop = "steps", why = "reached the limit of 2 steps", steps = 2, cost = 0 }
  )
  check.same({ loop.run(a, a:resume(req.task)).steps, #a.env.jev.calls }, { 50, 50 })
end)

scenario("the limit on cost covers Jev and a tool's chats", function()
  local jev, mercury = fakes.jev({ fix = 1 }), fakes.mercury("text")
  jev.cost, mercury.cost = 0.125, 0.375
  local a, req = fakes.agent({ jev = jev, mercury = mercury }, { act = function(a, req) a:chat(req, {}) end })
  check.same(
    loop.run(a, req, { max_cost = 1 }),
    { stop = "cost", why = "reached the limit of $1", steps = 2, cost = 1 }
  )
end)

scenario("a request that a tool finished stays finished after a resume", function()
  local a, req = fakes.agent({ jev = fakes.jev({ fix = 1 }), tablua = rows.open() }, returning({ "done", "mended" }))
  local ending = { stop = "done", said = "mended", steps = 1, cost = 0 }
  check.same(loop.run(a, req), ending)
  check.same(loop.run(a, a:resume(req.task)), ending)
end)

scenario("an unreachable Jev stops the loop with the reason", function()
  local ending = loop.run(fakes.agent({ jev = { decide = function() error("down", 0) end } }))
  check.same({ ending.stop, ending.why }, { "failed", "could not reach the decider: down" })
end)

scenario("asks and waits go to their handlers, and break the step if there is none", function()
  local function step_after(result, options)
    local a, req = fakes.agent({ jev = fakes.jev({ fix = 1 }) }, returning(result))
    options.max_steps = 1
    loop.run(a, req, options)
    return req.steps[1]
  end
  check.contains(step_after({ "ask", { question = "Paint?" } }, { ask = function() return "green" end }).note, "green")
  check.same(
    step_after({ "wait", "denied" }, { wait = function(what, step) step.outcome = what end }).outcome,
    "denied"
  )
  check.contains(step_after({ "wait", "rain" }, {}).note, "no `wait` function")
  check.same(step_after({ "wait", "rain" }, { wait = error }).outcome, "broken")
end)

scenario("each fresh request gets a new allowance of predictions", function()
  local learner = require("agent.learn").new({})
  learner.paid = 20
  loop.run(fakes.agent({ jev = fakes.jev({ answer = 1 }), learn = learner }))
  check.same(learner.paid, 0)
end)

scenario("a setting that could not take effect is refused", function()
  local a, req = fakes.agent({ jev = fakes.jev({ fix = 1 }) })
  check.raises('no key "steps"', loop.run, a, req, { steps = 1 })
  check.raises("needs a `tablua`", loop.run, a, req, { judge = print })
  check.raises("no `decider`", loop.run, fakes.agent({}))
end)
