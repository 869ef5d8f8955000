-- Learns which queue a ticket belongs in. The same file runs under the host and without it:
--
--   npx moonvale lua examples/triage/triage.lua --db triage.db [SEED]
--   MOONVALE_DB=triage.db LUA_PATH="core/?.lua;core/?/init.lua" luajit examples/triage/triage.lua [SEED]
local agent = require("agent")
local learn = require("agent.learn")
local loop = require("agent.loop")
local numbers = require("numbers")

local QUEUES = { "accounts", "billing", "engineering", "support" }
local TROUBLES = { "I cannot sign in", "the export is slow", "I want a refund", "the page is blank" }
local TICKETS_A_ROUND, ROUNDS = 100, 4

local state = (tonumber(... or 1) or error("the seed must be a number", 0)) * 7919.0
---@param count integer
---@return integer from 1 to count
local function draw(count)
  state = state * 48271 % 2147483647
  return math.floor(state % count) + 1
end

---The agent is never told this rule. A ticket in any other queue is sent back.
---@param req agent.Request
---@return string
local function right_queue(req)
  if string.find(req.text, "refund") then return req.features.plan == "team" and "accounts" or "billing" end
  return req.features.plan == "team" and req.features.seats > 20 and "engineering" or "support"
end

---@param req agent.Request
---@return string[] queues that have not sent it back
local function untried(req)
  local tried, queues = {}, {}
  for _, step in ipairs(req.steps) do
    tried[step.verb] = true
  end
  for _, queue in ipairs(QUEUES) do
    queues[#queues + 1] = not tried[queue] and queue or nil
  end
  return queues
end

local world = {
  tools = {},
  allowed = function(_, req) return untried(req) end,
  state = function(_, req) return req.text end,
  question = function(a)
    local options = {}
    for _, queue in ipairs(untried(a.req)) do
      options[queue] = "Send it to " .. queue .. "."
    end
    return { kind = "choice", text = "Which queue?", options = options }
  end,
  act = function(_, req, queue, step)
    step.outcome = queue == right_queue(req) and "complete" or "no_effect"
    return step.outcome == "complete" and { "done" } or nil
  end,
}

-- It guesses, so that all the sense is learned. For a model, see docs/model-ports.md.
local decider = {
  decide = function(_, _, asked)
    local queues = require("keys").sorted(asked.next.options)
    return { next = { choice = queues[draw(#queues)] } }
  end,
}

---@param a Agent
---@return string mean steps a ticket
local function round(a)
  local steps = 0
  for _ = 1, TICKETS_A_ROUND do
    local text, plan = "Hello, " .. TROUBLES[draw(#TROUBLES)] .. ".", draw(2) == 1 and "team" or "solo"
    steps = steps + loop.run(a, a:begin(text, { plan = plan, seats = draw(40) })).steps
  end
  return numbers.fixed(steps / TICKETS_A_ROUND, 2)
end

print("the decider alone: " .. round(agent.new({ decider = decider }, world)) .. " steps a ticket")

local t = require("tablua").open(require("host").db)
local learner = learn.new({ tablua = t, ranker = require("ports.ranker").new() })
local learning = agent.new({ decider = decider, tablua = t, learn = learner, rank = true }, world)
for number = 1, ROUNDS do
  print("learning, round " .. number .. ": " .. round(learning) .. " steps a ticket")
end
