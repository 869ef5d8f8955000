-- The point before each decision at which the agent consults what it has learned.
local features = require("tablua.features")
local numbers = require("numbers")
local progress = require("tablua.progress")
local shallow_copy = require("shallow_copy")
local strings = require("strings")

local checkpoint = {}

local FAILED = { broken = true, no_effect = true }
local USUAL = { broken = true, no_effect = true, denied = true }
local FAILURES_BEFORE_RANKING = 2
local CARD_MOVES = 6
-- Each step's state row repeats it.
local MOST_ASK_BYTES = 2000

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
  if req.features ~= nil then features.check("req.features", req.features) end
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
    ask = strings.head(tostring(req.text or ""), MOST_ASK_BYTES),
    features = req.features and shallow_copy(req.features),
  }
  return standing
end

---Says, once for an agent, why it is not learning as its author may think.
---@param a Agent
---@param text string
local function say_once(a, text)
  if a.said[text] then return end
  a.said[text] = true
  local say = a.env.log or print
  say(text)
end

---@param a Agent
---@param why string
local function say_idle(a, why) say_once(a, checkpoint.mode(a.env) .. " mode has no effect: " .. why) end

---Notices the slips that would leave a learner with nothing but failures.
---@param a Agent
---@param req agent.Request
local function review_steps(a, req)
  local last = req.steps[#req.steps]
  if not (last and req.finished and req.finished.stop == "done") then return end
  if not last.outcome then
    say_once(a, 'the step that ended the request is not learned from, since it has no outcome. Set it to "complete"')
  elseif last.outcome ~= "complete" and not USUAL[last.outcome] and not req.passed then
    say_once(a, 'the outcome "' .. tostring(last.outcome) .. '" is learned as a failure. Only "complete" is progress')
  end
end

---For the end of a request. Until then, it might have come to the stage in which moves are ranked.
---@param a Agent
function checkpoint.review(a)
  if a.has_ranked and a.req then review_steps(a, a.req) end
  if a.unranked_stage and not a.has_ranked then
    local why = 'moves are ranked only while req.stage is unset or "%s", and it was "%s". Set `rules.rank_stage`'
    say_idle(a, string.format(why, a.rules.rank_stage, a.unranked_stage))
  end
end

---@param world agent.World
---@return string[]
local function tool_names(world)
  local names = {}
  for index, tool in ipairs(world.tools or {}) do
    names[index] = tool.name
  end
  return names
end

---@param a Agent
---@param req agent.Request
---@return string[]? names nothing unless every step is ranked here
local function open_moves(a, req)
  local env, world = a.env, a.world
  if checkpoint.mode(env) == "evidence" then
    local named = rawget(env, "mode")
    if named == "rank" or named == "shadow" then say_once(a, "`mode` has no effect. Write " .. named .. " = true") end
    return nil
  end
  local learner = env.learn
  if not learner then return say_idle(a, "there is no learner. Give agent.new a `learn`") end
  if learner.fits and not (learner.ranker and learner.tablua) then
    return say_idle(a, "its learner needs a `ranker` and a `tablua`")
  end
  if learner.fits and not (env.tablua or env.memory) then
    say_once(a, "this agent's steps are not written, so nothing new is learned. Give agent.new the `tablua` too")
  end
  if not (world.allowed or (world.tools or {})[1]) then
    return say_idle(a, "there is nothing to rank. Give the world `tools` or `allowed`")
  end
  if req.stage ~= nil and req.stage ~= a.rules.rank_stage then
    a.unranked_stage = tostring(req.stage)
    return nil
  end
  a.has_ranked = true
  if not world.allowed then return tool_names(world) end
  return world.allowed(a, req) or nil
end

---Ranks the open moves in rank or shadow mode, and in any mode the tools once things keep failing.
---@param a Agent
---@param req agent.Request
---@return boolean full whether the moves that are open were ranked
function checkpoint.rank(a, req)
  local env, names = a.env, open_moves(a, req)
  if not env.learn then return false end
  req.ranking, req.record, req.unranked = nil, nil, nil

  local full, ctx = names ~= nil, checkpoint.standing(req) --[[@as table]]
  if not names then
    local stuck = FAILED[ctx.last_outcome] and checkpoint.failures(req.steps, #req.steps) >= FAILURES_BEFORE_RANKING
    if not stuck then return false end
    names = tool_names(a.world)
  end

  ctx.at = ctx.n
  req.ranking, req.unranked = env.learn:rank("step", ctx, names)
  if req.ranking then
    req.record = (env.learn.recent_record_line or env.learn.record_line)(env.learn, "step")
  elseif env.log then
    env.log(req.unranked)
  end
  return full and req.ranking ~= nil
end

---One line about the ranking, for a world to put in the decider's state. There is none in shadow mode.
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
