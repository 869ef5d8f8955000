-- An agent whose tools are functions of the embedding program. That program takes each turn in two halves, and runs the
-- tool in between, so no Lua is waiting while a tool works.
local History = require("agent.history")
local agent = require("agent")
local checkpoint = require("agent.checkpoint")
local features = require("tablua.features")
local keys = require("keys")
local learn = require("agent.learn")
local loop = require("agent.loop")
local new_generator = require("world.stdlib.random")
local saved = require("agent.saved")
local weighing = require("ports.weighing")

---@class agent.HostedSettings
---@field tools table<string, string> what each does, by name
---@field question string
---@field mode "rank"|"shadow"|"evidence"
---@field explore number
---@field seed integer
---@field words boolean

---@class agent.Turn: agent.LoopOptions
---@field allowed string[]
---@field state? string

---@class agent.Hosted
---@field agent Agent
---@field tablua Tablua
---@field turn agent.Turn the one that is being decided
---@field requests table<string, agent.Request>
---@field steps table<string, agent.Step> those that are open, by task
local Hosted = {}
Hosted.__index = Hosted

---@param host table with either `decide`, or the `chat` and `fail` of a model
---@return ports.Decider
local function decider_of(host)
  if host.decide then
    return { decide = function(_, state, asked) return { next = host.decide(state, asked.next) } end }
  end
  local scales = weighing.scales_of(host.chat, host.fail)
  return { decide = function(_, state, asked) return weighing.answers(scales, state, asked) end }
end

---@param a Agent
---@param req agent.Request
---@return string
local function usual_state(a, req)
  local history, lines = History.new(), {}
  history:add_request(req.text)
  for _, step in ipairs(req.steps) do
    history:add_step(step)
  end
  for _, name in ipairs(keys.sorted(req.features or {})) do
    lines[#lines + 1] = name .. ": " .. tostring(req.features[name])
  end
  lines[#lines + 1] = history:render(a.name, true)
  return table.concat(lines, "\n")
end

---@param host table
---@param settings agent.HostedSettings
---@return agent.Hosted
function Hosted.new(host, settings)
  local self, t, tools = setmetatable({ requests = {}, steps = {} }, Hosted), require("tablua").open(host.db), {}
  for index, name in ipairs(keys.sorted(settings.tools)) do
    tools[index] = { name = name, what = settings.tools[name] }
  end
  self.tablua = t
  self.agent = agent.new({
    decider = decider_of(host),
    tablua = t,
    learn = learn.new({ tablua = t, ranker = require("ports.ranker").new(), words = settings.words }),
    rank = settings.mode == "rank",
    shadow = settings.mode == "shadow",
    explore = settings.explore,
    random = new_generator(settings.seed).uniform,
    rules = { own_verbs = false, jev_only = {} },
  }, {
    tools = tools,
    allowed = function() return self.turn.allowed end,
    question = function()
      local options = {}
      for _, name in ipairs(self.turn.allowed) do
        options[name] = settings.tools[name]
      end
      return { kind = "choice", text = settings.question, options = options }
    end,
    state = function(a, req)
      return table.concat({ self.turn.state or usual_state(a, req), checkpoint.card(req, a.env) }, "\n")
    end,
    act = function() return { "wait" } end,
  })
  return self
end

---@param req agent.Request
---@return table
---@private
function Hosted:hold(req)
  self.requests[req.task] = req
  self.agent.history:clear()
  return { id = req.task, text = req.text, features = req.features or {}, steps = req.steps }
end

---@param text string
---@param given tablua.Features
---@param task? string
---@return table task
function Hosted:begin(text, given, task)
  features.check("features", given)
  if task and saved.read(self.tablua, task) then
    error("the task '" .. task .. "' has been begun already. Resume it, or give another id", 0)
  end
  local req = self.agent:begin(text, given)
  req.task = task or req.task
  saved.write_request(self.tablua, req)
  return self:hold(req)
end

---@param task string
---@return table? task
function Hosted:resume(task)
  local req = self.agent:resume(task)
  return req and self:hold(req)
end

---@param task string
---@return agent.Request
---@private
function Hosted:request(task)
  if not self.requests[task] then self:hold(assert(self.agent:resume(task))) end
  return self.requests[task]
end

---A step that is never closed leaves no row, and is decided again.
---@param task string
---@param turn agent.Turn
---@return { ending?: table, verb?: string, is_tool?: boolean }
function Hosted:open(task, turn)
  local req = self:request(task)
  self.turn = turn
  if not (turn.allowed[1] or req.finished) then
    return { ending = { stop = "failed", why = "no tool is allowed" }, is_tool = false }
  end
  local ending, step, result = loop.open(self.agent, req, turn)
  self.steps[task] = step
  return { ending = ending, verb = step and step.verb, is_tool = result ~= nil }
end

---@param task string
---@param report { outcome?: string, note?: string, done?: boolean, features?: tablua.Features, cost: number }
---@return agent.Step
function Hosted:close(task, report)
  local req, step = self:request(task), self.steps[task]
  self.steps[task], step.outcome, step.note = nil, step.outcome or report.outcome, step.note or report.note
  req.features = report.features or req.features
  self.agent:charge(req, report)
  loop.close(self.agent, req, step, report.done and { "done" } or nil)
  self.agent.history:clear()
  return step
end

---@param task string
---@param ending? table none if a tool has ended it
---@param cost number of a decision that came to no step
---@return agent.Ending
function Hosted:finish(task, ending, cost)
  local req = self:request(task)
  self.requests[task] = nil
  self.agent:charge(req, { cost = cost })
  return loop.finish(self.agent, req, ending or { stop = req.finished.stop }, {})
end

return Hosted
