-- Does learning help? Run it with `moonvale lua bench/learning.lua --db :memory: [SEED]`.
--
-- A task has 5 failures, each with one of 4 causes. Of 6 moves, one mends each cause, 80% of the time. The decider
-- picks almost uniformly. The agent works 30 tasks in rank mode; then its fit is frozen, and it meets new ones.
local agent = require("agent")
local host = require("host")
local learn = require("agent.learn")
local loop = require("agent.loop")
local new_generator = require("world.stdlib.random")
local numbers = require("numbers")

local SEED = math.floor(tonumber(... or 1) or error("the seed must be a number", 0))
local TRAINING_TASKS, NEW_TASKS, FAILURES, CHANCE = 30, 30, 5, 0.8
local MOVES = { "glue", "nail", "oil", "paint", "patch", "sand" }
local CAUSES = { "crack", "gap", "squeak", "hole" }
local CURE = { crack = "glue", gap = "nail", squeak = "oil", hole = "patch" }

local t = require("tablua").open(host.db)
local learner = learn.new({ tablua = t, tabpfn = require("ports.ranker").new(host) })
local options = {}
for _, move in ipairs(MOVES) do
  options[move] = move
end

---@param random fun(): number
---@return ports.Decider
local function decider(random)
  return {
    decide = function()
      local choice, probabilities = MOVES[math.floor(random() * #MOVES) + 1], {}
      for _, move in ipairs(MOVES) do
        probabilities[move] = move == choice and 0.2 or 0.16
      end
      return { next = { choice = choice, probabilities = probabilities } }
    end,
  }
end

---@alias Forecast { p?: number, mended: integer }

---@param mode "rank"|"shadow" in shadow mode the decider is alone, and the ranker only forecasts
---@param number integer the task's, which fixes its causes
---@param forecasts Forecast[] gains one for each step
local function work(mode, number, forecasts)
  local random, causes = new_generator(SEED * 1000 + number).uniform, {}
  for index = 1, FAILURES do
    causes[index] = CAUSES[math.floor(random() * #CAUSES) + 1]
  end
  local function act(_, req, move, step)
    local forecast = { mended = CURE[req.cause.choice] == move and random() < CHANCE and 1 or 0 }
    for _, ranked in ipairs(req.ranking or {}) do
      forecast.p = ranked.name == move and ranked.p or forecast.p
    end
    forecasts[#forecasts + 1], req.passed = forecast, req.passed + forecast.mended
    step.outcome = forecast.mended == 1 and "complete" or "no_effect"
    req.cause, req.repeats = { choice = causes[req.passed + 1] }, forecast.mended == 1 and 0 or req.repeats + 1
    return req.passed == FAILURES and { "done" } or nil
  end
  local a = agent.new({ decider = decider(random), tablua = t, learn = learner, [mode] = true }, {
    tools = {},
    allowed = function() return MOVES end,
    question = function() return { kind = "choice", text = "Which move?", options = options } end,
    state = function() return "" end,
    act = act,
  })
  local req = a:begin("Mend five failures")
  req.stage, req.passed, req.total, req.repeats, req.cause = "building", 0, FAILURES, 0, { choice = causes[1] }
  loop.run(a, req, { max_steps = 500 })
end

---@param mode "rank"|"shadow"
---@param first integer
---@param count integer
---@return Forecast[]
local function work_tasks(mode, first, count)
  local forecasts = {}
  for number = first, first + count - 1 do
    work(mode, number, forecasts)
  end
  return forecasts
end

---@param forecasts Forecast[]
---@param value fun(forecast: Forecast): number
---@return number
local function mean(forecasts, value)
  local sum = 0
  for _, forecast in ipairs(forecasts) do
    sum = sum + value(forecast)
  end
  return sum / #forecasts
end

work_tasks("rank", 1, TRAINING_TASKS)
learn.refit = 1e9
local alone = work_tasks("shadow", TRAINING_TASKS + 1, NEW_TASKS)
local ranked = work_tasks("rank", TRAINING_TASKS + 1, NEW_TASKS)

-- Scored on the decider's own steps, which try every move, against the best constant: those steps' own rate.
local base_rate = mean(alone, function(step) return step.mended end)
local function show(label, value) print(label .. ": " .. numbers.fixed(value, 3)) end
show("steps a task, the decider alone", #alone / NEW_TASKS)
show("steps a task, in rank mode", #ranked / NEW_TASKS)
show("Brier score of the ranker", mean(alone, function(step) return (step.p - step.mended) ^ 2 end))
show("Brier score of the base rate", mean(alone, function(step) return (base_rate - step.mended) ^ 2 end))
