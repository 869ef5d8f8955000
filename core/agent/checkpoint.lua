-- The point before each decision at which the agent consults what it has learned.
local numbers = require("numbers")
local progress = require("tablua.progress")
local strings = require("strings")

local checkpoint = {}

local FAILED = { broken = true, no_effect = true }
local FAILURES_BEFORE_RANKING = 2
local CARD_MOVES = 6

---@param env agent.Env
---@return "shadow"|"rank"|"evidence"
function checkpoint.mode(env) return env.shadow and "shadow" or env.rank and "rank" or "evidence" end

---@param steps agent.Step[]
---@param count integer how many steps to look at, from the first
---@return integer
function checkpoint.failures(steps, count)
  local failures = 0
  for index = 1, count do
    if FAILED[steps[index].outcome] then failures = failures + 1 end
  end
  return failures
end

---@param steps agent.Step[]
---@return agent.Step?
local function latest_with_outcome(steps)
  for index = #steps, 1, -1 do
    if steps[index].outcome then return steps[index] end
  end
end

---Where the work stands, as both a ranking and a state row see it.
---@param req agent.Request
---@return agent.Standing
function checkpoint.standing(req)
  local last = latest_with_outcome(req.steps) or {}
  local checked = req.facts and req.facts.tests and req.facts.tests.checked
  ---@class agent.Standing
  local standing = {
    task = req.task,
    n = #req.steps + 1,
    stage = req.stage,
    passed = req.passed,
    total = req.total,
    pass = progress.pass(req),
    stalls = req.repeats or 0,
    cause = req.cause and req.cause.choice,
    own_checks = checked and #checked or 0,
    last_verb = last.verb,
    last_outcome = last.outcome,
  }
  return standing
end

---Ranks the open moves in rank or shadow mode, and in any mode the tools once things keep failing.
---@param a Agent
---@param req agent.Request
---@return boolean full whether the moves that are open were ranked
function checkpoint.rank(a, req)
  local env, world = a.env, a.world
  if not env.learn then return false end
  req.ranking, req.record, req.unranked = nil, nil, nil

  local names = checkpoint.mode(env) ~= "evidence" and world.allowed and world.allowed(a, req) or nil
  local full = names ~= nil and req.stage == a.rules.rank_stage
  local ctx = checkpoint.standing(req) --[[@as table]]
  if not full then
    local stuck = FAILED[ctx.last_outcome] and checkpoint.failures(req.steps, #req.steps) >= FAILURES_BEFORE_RANKING
    if not stuck then return false end
    names = {}
    for index, tool in ipairs(world.tools or {}) do
      names[index] = tool.name
    end
  end

  ctx.at = ctx.n
  req.ranking, req.unranked = env.learn:rank("step", ctx, names or {})
  if req.ranking then
    req.record = (env.learn.recent_record_line or env.learn.record_line)(env.learn, "step")
  elseif env.log then
    env.log(req.unranked)
  end
  return full and req.ranking ~= nil
end

---One line about the ranking, for a world to put in Jev's state. There is none in shadow mode.
---@param req agent.Request
---@param env? agent.Env
---@return string?
function checkpoint.card(req, env)
  if env and env.shadow then return nil end
  if not req.ranking then
    local too_short = strings.contains(req.unranked or "", "no past outcomes")
    return too_short and "The history is too short to say which moves make progress." or nil
  end
  local best = {}
  for index = 1, math.min(#req.ranking, CARD_MOVES) do
    best[index] = req.ranking[index].name .. " " .. numbers.fixed(req.ranking[index].p, 2)
  end
  local record = req.record and " (" .. req.record .. ")" or ""
  return "The chance of progress, from a model of past steps" .. record .. ": " .. table.concat(best, ", ")
end

return checkpoint
