-- Closes a step: tells whoever is listening, and writes all its rows in one batch.
local checkpoint = require("agent.checkpoint")
local keys = require("keys")
local pick = require("agent.pick")
local progress = require("tablua.progress")
local saved = require("agent.saved")

---@param req agent.Request
---@param step agent.Step
---@return agent.Decision
local function decision_behind(req, step)
  local decision = req.decision
  if decision and decision.verb == step.verb then return decision end
  -- The host made this step itself, or changed its verb.
  local sure = not decision and step.sure or {}
  return {
    verb = step.verb,
    how = "host",
    options = decision and decision.options,
    probabilities = decision and decision.probabilities or { [step.verb] = sure.p },
    confidence = decision and decision.confidence or sure.confidence,
    standing = decision and decision.standing or checkpoint.standing(req),
  }
end

---One row for each option offered, and for the move made if it was not among them.
---@param req agent.Request
---@param decision agent.Decision
---@return table[]
local function candidates_of(req, decision)
  local names, ranked, candidates = { [decision.verb] = true }, {}, {}
  for name in pairs(decision.options or {}) do
    names[name] = true
  end
  for _, move in ipairs(req.ranking or {}) do
    ranked[move.name] = move.p
  end
  local chances = decision.probabilities
  local first = pick.rival(chances)
  local second = pick.rival(chances, first)
  for index, name in ipairs(keys.sorted(names)) do
    local rival = name == first and second or name ~= first and first
    local lead = rival and chances[name] and chances[name] - chances[rival] or nil
    candidates[index] = {
      move = name,
      jev_p = chances[name],
      jev_conf = decision.confidence,
      jev_margin = lead,
      p_progress = ranked[name],
      explored = name == decision.verb and decision.how == "explore",
    }
  end
  return candidates
end

---@param t Tablua
---@param req agent.Request
---@param step agent.Step
---@param decision agent.Decision
---@param policy string
local function write_rows(t, req, step, decision, policy)
  local task, n = assert(req.task), #req.steps
  local standing = decision.standing
  standing.task, standing.n = task, n
  t:state(standing)
  if standing.features then t:features(task, n, standing.features) end
  t:candidates(task, n, candidates_of(req, decision))
  t:decision({
    task = task,
    n = n,
    chosen = step.verb,
    by = decision.how,
    propensity = decision.propensity,
    policy = policy,
  })
  if step.effects then t:effects(task, n, step.effects) end
  t:outcome({
    task = task,
    n = n,
    verb = step.verb,
    outcome = step.outcome,
    passed = req.passed,
    total = req.total,
    regressed = progress.regressed(req --[[@as tablua.Counts]], standing --[[@as tablua.Counts]]),
    note = step.note and tostring(step.note),
  })
end

---@param env agent.Env
---@param step agent.Step
local function announce(env, step)
  if env.stepping then pcall(env.stepping, "done", step) end
  if not env.log then return end
  for _, line in ipairs(step.lines or {}) do
    env.log(line)
  end
  if step.note then env.log(step.note) end
end

---@param memory agent.Memory
---@param req agent.Request
---@param step agent.Step
---@param standing agent.Standing
local function remember(memory, req, step, standing)
  memory:step(req.task, {
    n = step.n,
    verb = step.verb,
    app = step.app,
    fails = checkpoint.failures(req.steps, #req.steps - 1),
    last_verb = standing.last_verb,
    last_outcome = standing.last_outcome,
    outcome = step.outcome,
    evidence = step.note,
    stage = standing.stage,
    pass = standing.pass,
  })
end

---@param a Agent
---@param req agent.Request
---@param step agent.Step
return function(a, req, step)
  if step.n and req.steps[step.n] == step then
    error("a:close: this step is already closed. Call a:step for another", 0)
  end
  local env, decision = a.env, decision_behind(req, step)
  step.n, req.decision = #req.steps + 1, nil
  req.steps[step.n] = step
  a.history:add_step(step)
  announce(env, step)
  if step.outcome and env.memory then remember(env.memory, req, step, decision.standing) end

  local t, data = req.task and env.tablua, nil
  if t then
    t:atomically(function()
      if step.outcome then write_rows(t, req, step, decision, checkpoint.mode(env)) end
      saved.write_step(t, req, step)
      data = saved.write_request(t, req)
    end)
  end
  if step.outcome and a.world.after then
    a.world.after(a, req, step)
    if t then saved.write_request(t, req, data) end
  end
end
