-- One decision: rank, ask the decider once, and settle on a move.
local checkpoint = require("agent.checkpoint")
local pick = require("agent.pick")
local questions = require("ports.questions")

---@class agent.Decision
---@field verb string
---@field how "jev"|"arbiter"|"tabpfn"|"explore"|"host"
---@field propensity? number
---@field options? table<string, string>
---@field probabilities table<string, number> the decider's
---@field confidence? number
---@field standing agent.Standing

local MALFORMED = "malformed"
local MAX_MALFORMED_IN_A_ROW = 3
local REFUSED = { [401] = true, [402] = true }

---A bad answer costs a step. Several in a row end the request, or a host's loop would never stop.
---@param req agent.Request
---@param fault string
---@return agent.Result
local function broken_step(req, fault)
  local streak = 0
  while req.steps[#req.steps - streak] and req.steps[#req.steps - streak].malformed do
    streak = streak + 1
  end
  if streak >= MAX_MALFORMED_IN_A_ROW then
    return { "done", "the decider keeps giving malformed answers: " .. fault }
  end
  req.decision = { verb = MALFORMED, how = "jev", probabilities = {}, standing = checkpoint.standing(req) }
  local note = "a malformed answer: " .. fault
  return { "act", { verb = MALFORMED, malformed = true, lines = {}, outcome = "broken", note = note } }
end

---@param a Agent
---@param req agent.Request
---@param failure any what the decider raised
---@return agent.Result
local function unanswered(a, req, failure)
  local detail = type(failure) == "table" and failure or {}
  a:charge(req, detail.record)
  if detail.malformed then return broken_step(req, tostring(failure)) end
  if not REFUSED[detail.status] then return { "done", "could not reach the decider: " .. tostring(failure) } end
  if a.env.refused then a.env.refused(failure) end
  return { "done", tostring(failure) }
end

---@param a Agent
---@param req agent.Request
---@return table<string, ports.Question>
local function questions_for(a, req)
  local asked = { next = a.world.question(a) }
  if type(asked.next) ~= "table" or type(asked.next.options) ~= "table" then
    error('world.question must return { kind = "choice", text = ..., options = { name = description } }', 0)
  end
  for id, question in pairs(a.world.questions and a.world.questions(a, req) or {}) do
    asked[id] = asked[id] or question
  end
  return asked
end

---@param a Agent
---@param req agent.Request
---@return agent.Result
return function(a, req)
  local env, world, decider = a.env, a.world, a:decider()
  if not decider then return { "done" } end
  a.req, req.decision, req.explored, req.propensity = req, nil, nil, nil
  local may_overrule = checkpoint.rank(a, req) and checkpoint.mode(env) == "rank"

  local state = world.state(a, req, true)
  local asked = questions_for(a, req)
  local reached, answers, record = pcall(decider.decide, decider, state, asked)
  if not reached then return unanswered(a, req, answers) end
  a:charge(req, record)
  local offered = { kind = "choice", text = "", options = asked.next.options }
  local answer, fault = questions.answer(offered, type(answers) == "table" and answers.next)
  if not answer then return broken_step(req, "the answer to 'next' " .. fault) end
  if world.answered then
    local ok, failure = pcall(world.answered, a, req, answers)
    if not ok then return broken_step(req, "world.answered raised: " .. tostring(failure)) end
  end

  ---@type agent.Decision
  local decision = {
    verb = answer.choice,
    how = "jev",
    options = offered.options,
    probabilities = answer.probabilities,
    confidence = answer.confidence,
    standing = checkpoint.standing(req),
  }
  pick.settle(a, req, decision, may_overrule and req.ranking or nil)
  local verb = decision.verb
  req.decision, req.explored, req.propensity = decision, decision.how == "explore", decision.propensity
  if env.decided then env.decided(req, verb, answers.next, decision.how, decision.propensity) end
  if verb == "answer" and a.rules.own_verbs then return { "done" } end
  local sure = verb == answer.choice and { p = answer.probabilities[verb], confidence = answer.confidence } or nil
  return { "act", { verb = verb, lines = {}, sure = sure } }
end
