-- Drives a request to its end, within limits on steps and cost.
--
--   local ending = require("agent.loop").run(a, a:begin("Mend the fence"), { max_steps = 20, max_cost = 0.05 })
local checkpoint = require("agent.checkpoint")
local numbers = require("numbers")
local saved = require("agent.saved")
local settings = require("settings")

---@class agent.LoopOptions
---@field max_steps? integer for the whole request, the steps before a resume included; 50 by default
---@field max_cost? number US dollars; no decision is begun once this much is spent
---@field ask? fun(form: table, step: agent.Step): any returns the person's answer
---@field wait? fun(what: any, step: agent.Step) waits, then fills in the step
---@field judge? fun(req: agent.Request, ending: agent.Ending): table the flags of the task's run row

---@class agent.Ending
---@field stop "answered"|"done"|"failed"|"steps"|"cost"
---@field why? string
---@field said? any
---@field steps integer
---@field cost number

local loop = {}

local MAX_STEPS = 50
local SETTINGS =
  { max_steps = "limit?", max_cost = "limit?", ask = "function?", wait = "function?", judge = "function?" }

---Hands an `ask` or a `wait` to its handler. With none, or one that raises, the step is broken.
---@param a Agent
---@param step agent.Step
---@param result agent.Result
---@param options agent.LoopOptions
local function attend(a, step, result, options)
  local tag, subject = result[1], result[2]
  local ok, value = false, "the loop was given no `" .. tag .. "` function"
  if options[tag] then
    ok, value = pcall(options[tag], subject, step)
  end
  if not ok then
    step.outcome, step.note = "broken", "could not " .. tag .. ": " .. tostring(value)
  elseif tag == "ask" then
    a:answered(step, subject, { value = value })
  end
end

---The first half of a turn, for a host that cannot block while a tool runs: the limits, a decision, and its move.
---@param a Agent
---@param req agent.Request
---@param options agent.LoopOptions
---@return table? ending, agent.Step? step, agent.Result? result
function loop.open(a, req, options)
  if req.finished then return { stop = req.finished.stop, said = req.finished.said } end
  local max_steps, max_cost = options.max_steps or MAX_STEPS, options.max_cost
  if #req.steps >= max_steps then
    return { stop = "steps", why = "reached the limit of " .. numbers.text(max_steps) .. " steps" }
  elseif max_cost and (req.cost or 0) >= max_cost then
    return { stop = "cost", why = "reached the limit of $" .. numbers.text(max_cost) }
  end

  local decided = a:step(req)
  if decided[1] == "act" then return nil, decided[2], a:perform(req, decided[2]) end
  if decided[2] then return { stop = "failed", why = decided[2] } end
  req.finished = { stop = "answered" }
  return { stop = "answered" }
end

---The second half.
---@param a Agent
---@param req agent.Request
---@param step agent.Step
---@param result? agent.Result
function loop.close(a, req, step, result)
  -- Set before the close, so that it is saved with the step and a resumed request does not go on.
  if type(result) == "table" and result[1] == "done" then req.finished = { stop = "done", said = result[2] } end
  a:close(req, step)
end

---Completes an ending, and writes it down.
---@param a Agent
---@param req agent.Request
---@param ending table
---@param options agent.LoopOptions
---@return agent.Ending
function loop.finish(a, req, ending, options)
  ending.steps, ending.cost = #req.steps, req.cost or 0
  checkpoint.review(a)
  local t = req.task and a.env.tablua
  if not t then return ending end
  local flags = options.judge and options.judge(req, ending)
  t:atomically(function()
    saved.write_request(t, req)
    if not flags then return end
    t:put("run", flags, { task = req.task, answered = req.finished ~= nil, steps = ending.steps, cost = ending.cost })
  end)
  return ending
end

---A request that failed or met a limit may be run again. One that finished only gives its ending again.
---@param a Agent
---@param req agent.Request
---@param options? agent.LoopOptions
---@return agent.Ending
function loop.run(a, req, options)
  options = settings.check("loop.run", options, SETTINGS)
  local learner, t = a.env.learn, req.task and a.env.tablua
  if not a:decider() then error("loop.run: the agent has no `decider`. Give agent.new one", 0) end
  if options.judge and not t then error("loop.run: `judge` writes a run row, so the agent needs a `tablua`", 0) end
  if learner and learner.new_run and not req.steps[1] then learner:new_run() end

  while true do
    local ending, step, result = loop.open(a, req, options)
    if ending then return loop.finish(a, req, ending, options) end
    ---@cast step agent.Step
    local tag = type(result) == "table" and result[1]
    if result and (tag == "ask" or tag == "wait") then attend(a, step, result, options) end
    loop.close(a, req, step, result)
  end
end

return loop
