-- The step machine as the mind of bodies in a world. The host calls `open` once, `decide` at each asking, and `finish`.
--
-- A step is proposed at one asking and closed at the next, which is when the mind hears what became of it.
local agent = require("agent")
local deciders = require("agent.mind.deciders")
local json = require("json")
local learn = require("agent.learn")
local new_generator = require("world.stdlib.random")
local shallow_copy = require("shallow_copy")
local situation = require("agent.mind.situation")

---@class agent.MindSettings
---@field run string
---@field seed integer
---@field world string
---@field what? string
---@field goal? string
---@field explore number

---What became of a proposed step. `ended` says that the world has come to its end since.
---@alias agent.Fate { id?: integer, refused?: string, stopped?: string, ended?: boolean }

---@class agent.Seat
---@field a Agent
---@field req agent.Request
---@field asked agent.Asking the latest
---@field tasks integer
---@field step? agent.Step the one that is open

local mind = {}

local LONGEST_TEXT = 100

-- A long life is cut into tasks, so that no request grows without end.
local TASK_STEPS = 100
-- A fit reads the whole history, so the longer that is, the less often one is made.
local REFIT_SHARE = 0.2

local settings, env, decider ---@type agent.MindSettings, agent.Env, agent.Decider
local seats = {} ---@type table<integer, agent.Seat>

---@param given agent.MindSettings
function mind.open(given)
  local host, random = require("host"), new_generator(given.seed).uniform
  local t = require("tablua").open(host.db)
  settings, decider = given, host.chat and deciders.model(host) or deciders.lot(random)
  local learner = learn.new({ tablua = t, tabpfn = require("ports.ranker").new(host) })
  learner.rules = shallow_copy(learn)
  env = { jev = decider.jev, tablua = t, learn = learner, rank = true, explore = given.explore, random = random }
end

---@param seat agent.Seat
---@return agent.World
local function world_of(seat)
  local function names()
    local list = {}
    for index, verb in ipairs(seat.asked.menu) do
      list[index] = verb.name
    end
    return list
  end
  return {
    tools = {},
    allowed = names,
    question = function() return situation.question(seat.asked) end,
    state = function(_, req) return situation.text(settings, seat.asked, req) end,
    act = function(_, req, name)
      for _, verb in ipairs(seat.asked.menu) do
        if verb.name == name then
          local limits = { declared = seat.asked.text_limits, usual = LONGEST_TEXT }
          return { "wait", decider.step(verb, situation.text(settings, seat.asked, req), limits) }
        end
      end
    end,
  }
end

---@param seat agent.Seat
---@param fate? agent.Fate nil if the seam never judged the step, which then has no outcome
---@param asked? agent.Asking how things stand now
local function close_step(seat, fate, asked)
  local step = seat.step
  if not step then return end
  if fate and (fate.refused or fate.stopped) then
    step.outcome, step.note = "broken", fate.refused or fate.stopped
  elseif fate and asked then
    step.outcome, step.note = situation.outcome(settings.goal, seat.asked, asked)
  elseif fate and fate.ended and not settings.goal then
    step.outcome = "complete"
  end
  seat.step = nil
  seat.a:close(seat.req, step)
  if step.outcome then seat.req.repeats = step.outcome == "complete" and 0 or (seat.req.repeats or 0) + 1 end
end

---@param seat agent.Seat
local function begin_task(seat)
  local task
  -- A resumed run has written some of its tasks already.
  repeat
    seat.tasks = seat.tasks + 1
    task = string.format("%s/%d/%d", settings.run, seat.asked.id, seat.tasks)
  until not env.tablua.db:exec("select task from tablua_task_order where task = ?", { task })[1]
  seat.a.history:clear()
  seat.req = { text = seat.asked.name .. " in " .. settings.world, steps = {}, task = task, stage = settings.world }
end

---@param asked agent.Asking
---@return agent.Seat
local function seat_for(asked)
  if not seats[asked.id] then
    local seat = { asked = asked, tasks = 0 }
    seat.a = agent.new(env, world_of(seat))
    -- The stage keeps one world's rows apart from another's, and no verb is special.
    seat.a.rules = setmetatable({ rank_stage = settings.world, jev_only = {} }, { __index = agent })
    begin_task(seat)
    seats[asked.id] = seat
  end
  return seats[asked.id]
end

---Raises if the model cannot be reached, which the host counts as a fault.
---@param asked agent.Asking
---@return table[] steps for the seam: one, or none if no verb is open
function mind.decide(asked)
  local seat, menu = seat_for(asked), {}
  close_step(seat, asked.last, asked)
  for _, verb in ipairs(asked.menu) do
    menu[#menu + 1] = decider.can_fill(verb) and verb or nil
  end
  seat.asked, asked.menu = asked, menu
  if not menu[1] then return {} end
  if #seat.req.steps >= TASK_STEPS then begin_task(seat) end

  local a, req, fit = seat.a, seat.req, env.learn.fits.step
  env.learn.rules.refit = math.max(learn.refit, fit and math.floor(fit.rows * REFIT_SHARE) or 0)
  req.cause, req.pass = { choice = situation.cause(asked) }, situation.lowest_meter(asked)
  local decided = a:step(req)
  if decided[1] == "done" and decided[2] then error(decided[2], 0) end
  -- A world may have a verb named `answer` or `think`, so the agent's own meanings for those are passed by.
  local step = decided[2] or { verb = "answer", lines = {} }
  seat.step = step
  local proposed = assert(a.world.act(a, req, step.verb, step))[2]
  step.lines[1] = string.format("at tick %d: %s", asked.tick, json.encode(proposed))
  return { proposed }
end

---@param fates agent.Fate[]
function mind.finish(fates)
  for _, fate in ipairs(fates) do
    if seats[fate.id] then close_step(seats[fate.id], fate) end
  end
end

return mind
