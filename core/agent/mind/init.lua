-- The step machine as the mind of bodies in a world. A step is proposed at one asking and closed at the next, which is
-- when the mind hears what became of it. All that it knows between the two is in its rows, so a run can be resumed.
local agent = require("agent")
local deciders = require("agent.mind.deciders")
local json = require("json")
local learn = require("agent.learn")
local loop = require("agent.loop")
local new_generator = require("world.stdlib.random")
local saved = require("agent.saved")
local situation = require("agent.mind.situation")

---@class agent.MindSettings
---@field run string
---@field seed integer
---@field world string
---@field what? string
---@field goal? string
---@field explore number

---@class agent.MindStep: agent.Step
---@field asking string which one it answered
---@field proposed table for the seam
---@field spent table[] what each call on the model used
---@field goal_was? number the goal's value then

---@class agent.MindRequest: agent.Request
---@field steps agent.MindStep[]
---@field open? { step: agent.MindStep, decision: agent.Decision, ranking?: agent.Ranking }
---@field method? ports.Method how the model's options were last weighed

---@class agent.Mind
---@field settings agent.MindSettings
---@field chooser agent.Chooser
---@field agent Agent
---@field tablua Tablua
---@field asked agent.Asking the one that is being answered
---@field random fun(): number its stream
---@field requests table<string, agent.MindRequest> by task, those that have been in use lately
local Mind = {}
Mind.__index = Mind

local LONGEST_TEXT = 100

-- A long life is cut into tasks, so that no request grows without end.
local TASK_STEPS = 100

---@param mind agent.Mind
---@return agent.World
local function world_of(mind)
  local function state(_, req) return situation.text(mind.settings, mind.asked, req) end
  return {
    tools = {},
    state = state,
    question = function() return situation.question(mind.asked) end,
    allowed = function()
      local names = {}
      for index, verb in ipairs(mind.asked.menu) do
        names[index] = verb.name
      end
      return names
    end,
    act = function(a, req, name)
      local limits = { declared = mind.asked.text_limits, usual = LONGEST_TEXT }
      for _, verb in ipairs(mind.asked.menu) do
        if verb.name == name then return { "wait", mind.chooser.fill(verb, state(a, req), limits) } end
      end
    end,
  }
end

---@param host table with a `db`, and a `chat` if there is a model
---@param settings agent.MindSettings
---@return agent.Mind
function Mind.new(host, settings)
  local t = require("tablua").open(host.db)
  local self = setmetatable({ settings = settings, tablua = t, requests = {} }, Mind)
  local function random() return self.random() end
  local function request()
    return self.agent.req --[[@as agent.MindRequest]]
  end
  self.chooser = host.chat and deciders.model(host, request) or deciders.lot(random)
  self.agent = agent.new({
    decider = self.chooser,
    tablua = t,
    learn = learn.new({ tablua = t, ranker = require("ports.ranker").new(), words = false }),
    rank = true,
    explore = settings.explore,
    random = random,
    -- The stage keeps one world's rows apart from another's, and a world may have a verb named `answer` or `think`.
    rules = { rank_stage = settings.world, jev_only = {}, own_verbs = false },
  }, world_of(self))
  return self
end

---@param task string
---@return agent.MindRequest?
---@private
function Mind:request(task)
  self.requests[task] = self.requests[task] or saved.read(self.tablua, task) --[[@as agent.MindRequest?]]
  return self.requests[task]
end

---@param fate? Fate
---@return boolean
---@private
function Mind:owns(fate) return fate ~= nil and string.match(fate.task, "^(.*)/%d+/%d+$") == self.settings.run end

---@param fate Fate
---@param asked? agent.Asking how things stand now for its body
---@param has_ended? boolean
---@private
function Mind:close(fate, asked, has_ended)
  local req = self:owns(fate) and self:request(fate.task)
  local open = req and #req.steps == fate.n - 1 and req.open
  if not (req and open) then return end
  local step, goal = open.step, self.settings.goal
  if fate.is_judged and fate.failure then
    step.outcome, step.note = "broken", fate.failure
  elseif fate.is_judged and (asked or has_ended and not goal) then
    step.outcome, step.note = situation.outcome(goal, step.goal_was, asked)
  end
  if step.outcome then req.repeats = step.outcome == "complete" and 0 or (req.repeats or 0) + 1 end
  req.open, req.decision, req.ranking = nil, open.decision, open.ranking
  self.agent:close(req, step)
  self.agent.history:clear()
  if not asked or #req.steps == TASK_STEPS then self.requests[fate.task] = nil end
end

---Where a body's next decision belongs. The rows may be ahead of a run that was resumed, and then it has been made.
---@param asked agent.Asking
---@return agent.MindRequest req, integer n, agent.MindStep? made
---@private
function Mind:place_of(asked)
  local last, part, n = asked.fate, 1, 1
  if last and self:owns(last) then
    part, n = math.floor(tonumber(string.match(last.task, "%d+$")) or 1), last.n + 1
  end
  while true do
    local task = string.format("%s/%d/%d", self.settings.run, asked.id, part)
    local req = self:request(task)
      or { text = asked.name .. " in " .. self.settings.world, steps = {}, task = task, stage = self.settings.world }
    local is_next = #req.steps == n - 1
    local made = req.steps[n] or is_next and req.open and req.open.step or nil
    if n <= TASK_STEPS and (made and made.asking == asked.key or not made and is_next) then return req, n, made end
    self.requests[task], part, n = nil, part + 1, 1
  end
end

---@param req agent.MindRequest
---@param asked agent.Asking
---@return agent.MindStep
---@private
function Mind:open(req, asked)
  -- A stream for each asking, so that none depends on how many this Lua has answered.
  self.asked, self.random = asked, new_generator(self.settings.seed % 2147483648.0 * 1000003.0 + asked.seq).uniform
  req.cause, req.pass = { choice = situation.cause(asked) }, situation.lowest_meter(asked)
  self.chooser.spent = {}
  local ending, step, result = loop.open(self.agent, req, { max_steps = TASK_STEPS })
  if not (step and result) then error(step and step.note or assert(ending).why, 0) end
  ---@cast step agent.MindStep
  step.asking, step.proposed, step.spent = asked.key, result[2], self.chooser.spent
  step.goal_was = situation.goal_value(self.settings.goal, asked)
  step.lines[1] = string.format("at tick %d: %s", asked.tick, json.encode(step.proposed))
  -- As it will be read back, so that its rows are the same whichever Lua closes it.
  req.open, req.pass = json.decode(json.encode({ step = step, decision = req.decision, ranking = req.ranking })), nil
  saved.write_request(self.tablua, req)
  self.requests[req.task] = req
  return req.open.step
end

---Raises if the model cannot be reached, which the host counts as a fault.
---@param asked agent.Asking
---@return table answer with `steps` for the seam: one, or none if no verb is open
function Mind:decide(asked)
  for _, fate in ipairs(asked.orphans or {}) do
    self:close(fate)
  end
  if asked.fate then self:close(asked.fate, asked) end
  local menu = {}
  for _, verb in ipairs(asked.menu) do
    menu[#menu + 1] = self.chooser.can_fill(verb) and verb or nil
  end
  asked.menu = menu
  if not menu[1] then return { steps = {} } end
  local req, n, made = self:place_of(asked)
  local step = made or self:open(req, asked)
  return { steps = { step.proposed }, decision = { task = req.task, n = n }, spent_before = made and made.spent }
end

---@param final Fate[]
---@param has_ended boolean whether the world has
function Mind:finish(final, has_ended)
  for _, fate in ipairs(final) do
    self:close(fate, nil, has_ended)
  end
end

return Mind
