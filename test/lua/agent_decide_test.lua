local agent = require("agent")
local check = require("support.check")
local checkpoint = require("agent.checkpoint")
local fakes = require("support.fakes")
local scenario = require("scenario")

local function allowed(_, req)
  req.stage = "building"
  return { "fix", "look", "undo" }
end

---Takes one decision, and returns its verb, how it came about and its propensity.
local function decision(env, world, held)
  local heard
  env.decided = function(_, verb, _, how, propensity) heard = { verb, how, propensity } end
  local a, req = fakes.agent(env, world)
  req.held = held
  a:step(req)
  return heard, req
end

local function raising(failure)
  return { decide = function() error(failure, 0) end }
end

scenario("begin makes a request, whose task comes from the memory", function()
  local env = { name = "Wren", memory = fakes.memory() }
  local a, req = fakes.agent(env)
  check.same(req, { text = "mend the fence", steps = {}, task = "remembered" })
  assert(a.req == req and a.env == env and a.name == "Wren" and a.world.act)
end)

scenario("without Jev a request is done at once", function()
  local a, req = fakes.agent({})
  check.same(a:step(req), { "done" })
end)

scenario("Jev is asked once, with the world's state and all its questions", function()
  local jev, answers = fakes.jev({ fix = 0.8, look = 0.2 }), nil
  local a, req = fakes.agent({ jev = jev }, {
    questions = function() return { done = { kind = "noul" } } end,
    answered = function(_, _, all) answers = all end,
  })
  check.same(a:step(req), { "act", { verb = "fix", lines = {}, sure = { p = 0.8, confidence = 0.7 } } })
  check.same(
    jev.calls,
    { { state = "for Jev: mend the fence", questions = { next = a.world.question(), done = { kind = "noul" } } } }
  )
  check.same(answers.next.choice, "fix")
end)

scenario("answer ends the request, and is heard like any decision", function()
  local heard
  local a, req = fakes.agent({ jev = fakes.jev({ answer = 1 }), decided = function(...) heard = { ... } end })
  check.same(a:step(req), { "done" })
  check.same(
    heard,
    { req, "answer", { choice = "answer", probabilities = { answer = 1 }, confidence = 0.7 }, "jev", 1 }
  )
end)

scenario("a Jev that raises ends the request, and a 401 or 402 is passed on", function()
  local a, req = fakes.agent({ jev = raising("timed out") })
  check.same(a:step(req), { "done", "could not reach the decider: timed out" })
  for _, status in ipairs({ 401, 402 }) do
    local failure, heard = setmetatable({ status = status }, { __tostring = function() return "no credit" end }), nil
    a, req = fakes.agent({ jev = raising(failure), refused = function(given) heard = given end })
    check.same(a:step(req), { "done", "no credit" })
    assert(heard == failure)
  end
end)

scenario("a malformed answer is a broken step that performs nothing", function()
  local jevs = { raising({ malformed = true }), { decide = function() end } }
  for _, reply in ipairs({ 7, {}, { choice = "dance" }, { choice = "fix", probabilities = { fix = "high" } } }) do
    jevs[#jevs + 1] = { decide = function() return { next = reply } end }
  end
  for _, jev in ipairs(jevs) do
    local step = fakes.turn(fakes.agent({ jev = jev }))
    check.same({ step.outcome, step.lines }, { "broken", {} })
    check.contains(step.note, "malformed")
  end
end)

scenario("answers that the world cannot read are a broken step", function()
  local step = fakes.turn(
    fakes.agent({ jev = fakes.jev({ fix = 1 }) }, { answered = function(_, _, all) return all.done.noul end })
  )
  check.same(step.outcome, "broken")
end)

scenario("after three malformed answers in a row, a fourth ends the request", function()
  local a, req = fakes.agent({ jev = fakes.jev({}, "dance") })
  for _ = 1, 3 do
    fakes.turn(a, req)
  end
  check.contains(a:step(req)[2], "keeps giving malformed answers")
end)

scenario("a close call goes to the arbiter, who may only pick the runner-up", function()
  local world = { arbiter = function(_, _, first, second) return { user = first .. " or " .. second } end }
  local function settle(look, reply)
    local mercury = fakes.mercury(reply)
    return decision({ jev = fakes.jev({ fix = 0.5, look = look, undo = 0.05 }), mercury = mercury }, world),
      mercury.calls
  end
  check.same({ settle(0.45, "**LOOK**, I think") }, { { "look", "arbiter", 1 }, { { user = "fix or look" } } })
  check.same({ settle(0.4, "look") }, { { "fix", "jev", 1 }, {} })
  check.same(settle(0.45, "undo"), { "fix", "jev", 1 })
  check.same(settle(0.45, "I say look"), { "fix", "jev", 1 })
  check.same(settle(0.45, nil), { "fix", "jev", 1 })
end)

scenario("in rank mode the open moves are ranked while building", function()
  local learner = fakes.learner({ { "fix", 0.5 } })
  local a, req = fakes.agent({ jev = fakes.jev({ fix = 1 }), learn = learner, rank = true }, { allowed = allowed })
  req.task, req.pass, req.repeats, req.cause = "job", 0.5, 2, { choice = "typo" }
  req.facts, req.steps =
    { tests = { checked = { "a", "b", "c" } } }, { { verb = "look", outcome = "complete" }, { verb = "think" } }
  a:step(req)
  -- stylua: ignore
  check.same(learner.calls, { { checkpoint = "step", names = { "fix", "look", "undo" }, ctx = {
    task = "job", n = 3, at = 3, stage = "building", pass = 0.5, stalls = 2, cause = "typo", own_checks = 3,
    last_verb = "look", last_outcome = "complete", ask = "mend the fence" } } })
  check.same({ req.ranking, req.record }, { { { name = "fix", p = 0.5 } }, "3 of 4" })
end)

scenario("otherwise the tools are ranked only after a failure that is not the first", function()
  local function ranked(...)
    local learner = fakes.learner({ { "undo", 1 }, { "fix", 0 } })
    local a, req = fakes.agent({ jev = fakes.jev({ fix = 0.6 }), learn = learner, rank = true })
    req.ranking, req.stage = "stale", "planning"
    for index, outcome in ipairs({ ... }) do
      req.steps[index] = { verb = "fix", outcome = outcome or nil }
    end
    check.same(a:step(req)[2].verb, "fix")
    return req.ranking and learner.calls[1].names
  end
  check.same(ranked("broken"), nil)
  check.same(ranked("broken", "denied"), nil)
  check.same(ranked("broken", "no_effect", "complete"), nil)
  check.same(ranked("broken", "complete", "no_effect", false), { "fix", "look" })
end)

scenario("a refused ranking is logged, and the step goes on", function()
  local logged
  local env =
    { jev = fakes.jev({ fix = 1 }), learn = fakes.learner(), rank = true, log = function(line) logged = line end }
  local heard, req = decision(env, { allowed = allowed })
  check.same({ heard[1], req.unranked, logged }, { "fix", "no past outcomes yet", "no past outcomes yet" })
  check.contains(checkpoint.card(req, env), "too short")
end)

local function overruled(ranking, probabilities, env, world)
  env, world = env or { rank = true }, world or {}
  env.jev, env.learn, world.allowed = fakes.jev(probabilities, "fix"), fakes.learner(ranking), allowed
  local heard = decision(env, world)
  return heard[1] .. " by " .. heard[2]
end

scenario("a ranking overrules an unsure Jev whose choice trails by the margin", function()
  check.same(overruled({ { "undo", 0.65 }, { "fix", 0.5 } }, { fix = 0.89 }), "undo by tabpfn")
  check.same(overruled({ { "undo", 0.64 }, { "fix", 0.5 } }, { fix = 0.89 }), "fix by jev")
  check.same(overruled({ { "undo", 0.9 }, { "fix", 0.1 } }, { fix = 0.9 }), "fix by jev")
  check.same(overruled({ { "undo", 0.9 }, { "look", 0.1 } }, { fix = 0.5 }), "fix by jev")
end)

scenario("the challenger is not reserved, and among near ties is the one Jev rates highest", function()
  local ranking = { { "publish", 1 }, { "undo", 0.8 }, { "look", 0.78 }, { "wait", 0.77 }, { "fix", 0.1 } }
  check.same(overruled(ranking, { fix = 0.5, wait = 0.3, look = 0.15, undo = 0.05 }), "look by tabpfn")
  -- stylua: ignore
  check.same(agent.jev_only, { answer = true, answer_task = true, blocked = true, publish = true,
    wait_for_agreement = true, wait_for_yes = true })
end)

scenario("nothing is overruled in shadow or evidence mode, or once the arbiter has spoken", function()
  local ranking, odds = { { "undo", 0.9 }, { "look", 0.1 }, { "fix", 0.1 } }, { fix = 0.5, look = 0.45 }
  check.same(overruled(ranking, odds, { shadow = true }), "fix by jev")
  check.same(overruled(ranking, odds, {}), "fix by jev")
  local world = { arbiter = function() return {} end }
  check.same(overruled(ranking, odds, { rank = true, mercury = fakes.mercury("look") }, world), "look by arbiter")
end)

scenario("the stage that is ranked can be renamed", function()
  local function chosen(rules)
    local learner = fakes.learner({ { "undo", 0.9 }, { "fix", 0.1 } })
    local a, req = fakes.agent({ jev = fakes.jev({ fix = 0.5 }), learn = learner, rank = true, rules = rules })
    req.stage = "foraging"
    return a:step(req)[2].verb
  end
  check.same({ chosen(), chosen({ rank_stage = "foraging" }) }, { "fix", "undo" })
  agent.rank_stage = "foraging"
  local result = chosen()
  agent.rank_stage = "building"
  check.same(result, "undo")
end)

scenario("the card gives the record and the best six, except in shadow mode", function()
  local req = { record = "3 of 4", ranking = {} }
  for index, name in ipairs({ "a", "b", "c", "d", "e", "f", "g" }) do
    req.ranking[index] = { name = name, p = 1 - index / 10 }
  end
  local card = checkpoint.card(req, {})
  check.contains(card, "3 of 4")
  assert(string.find(card, "a 0.90, b 0.80, c 0.70, d 0.60, e 0.50, f 0.40$"))
  check.same({ checkpoint.card(req, { shadow = true }), checkpoint.card({}, {}) }, {})
end)

local function explored(choice, draws, world, held)
  local function random() return assert(table.remove(draws, 1), "one draw too many") end
  local heard, req = decision({ jev = fakes.jev({}, choice), explore = 0.3, random = random }, world, held)
  check.same({ draws, req.explored, req.propensity }, { {}, heard[2] == "explore", heard[3] })
  return heard
end

scenario("exploration draws from the options and held moves, less the pick and reserved moves", function()
  check.same(explored("fix", { 0.3 }), { "fix", "jev", 0.7 })
  check.same(explored("fix", { 0.29, 0.5 }), { "undo", "explore", 0.15 })
  check.same(explored("fix", { 0, 0 }, nil, { "deploy", "look", "blocked" }), { "deploy", "explore", 0.1 })
end)

scenario("a reserved pick or an empty pool is never explored", function()
  check.same(explored("publish", {}), { "publish", "jev", 1 })
  local world = { question = function() return { options = { fix = "", answer = "" } } end }
  check.same(explored("fix", {}, world), { "fix", "jev", 1 })
  check.raises("from 0 to 1", fakes.agent, { explore = 5 })
end)

scenario("a move that is not Jev's own choice carries no sureness", function()
  local a, req = fakes.agent({ jev = fakes.jev({ fix = 1 }), explore = 1, random = function() return 0 end })
  check.same(a:step(req), { "act", { verb = "look", lines = {} } })
end)
