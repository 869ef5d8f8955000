-- Filling a body's mailbox, from the seam or from world code, and the steps and waits that world code writes.
-- A body's `_open_plan` says who made its latest plan, if that had no set length.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local seam = require("world.sim.seam")
local steps = require("world.sim.steps")

---@alias Wait integer|{ tick: integer }|fun(me: Body, w: World, step: Step): any

local plans = {}

---@param wait integer|{ tick: integer }
---@param tick integer when it begins
---@return integer
function plans.end_of(wait, tick)
  if type(wait) == "table" then return math.max(tick, math.floor(wait.tick)) end
  return tick + math.floor(wait)
end

---@param world Compiled
---@param written any a verb's name, a step or a wait
---@param what string
---@param place? Place
---@param takes_function? boolean whether a wait may be one. A save could not hold one that was made as the world ran
---@return table
function plans.checked_step(world, written, what, place, takes_function)
  if type(written) == "string" then written = { verb = written } end
  if type(written) ~= "table" or written.verb == nil and written.wait == nil then
    faults.raise(what .. ' must be a verb\'s name, a step such as { verb = "take", … }, or { wait = … }', place)
  end
  if written.verb ~= nil then
    expect.known(what, "verb", written.verb, world.verb_named, place)
    return written
  end
  expect.keys(what, written, { wait = takes_function and "whole|table|function" or "whole|table" }, place)
  if type(written.wait) == "table" then expect.keys(what .. ": wait", written.wait, { tick = "whole" }, place) end
  return written
end

---@param a any
---@param b any
---@return boolean whether two values of an argument are alike
local function is_alike(a, b)
  if type(a) ~= "table" or type(b) ~= "table" or getmetatable(a) or #a ~= #b then return a == b end
  for key, value in next, a do
    if not is_alike(value, b[key]) then return false end
  end
  return true
end

---Whether a step is the very one that a body is in the middle of, and so need not begin again.
---@param run Run
---@param me Body
---@param step? Step
---@return boolean
local function is_under_way(run, me, step)
  local current = me._step
  if not (step and current and current._course and current.verb == step.verb) then return false end
  for _, arg in ipairs(run.world.verb_named[step.verb].args) do
    if not is_alike(current[arg.name], step[arg.name]) then return false end
  end
  return true
end

---Replaces a body's plan with one that has been judged or shaped.
---@param run Run
---@param me Body
---@param plan table its steps, and `is_given` if world code wrote it
function plans.deliver(run, me, plan)
  local is_open_ended = plan.is_given
  for _, step in ipairs(plan) do
    is_open_ended = is_open_ended or run.world.verb_named[step.verb].is_open_ended
  end
  local author = plan.is_given and "world" or is_open_ended and "mind" or nil
  if author or me._open_plan then me._open_plan = author end
  if is_under_way(run, me, plan[1]) then
    if run.trace then run.trace:begun(me, plan[1], me._step) end
    table.remove(plan, 1)
    me._plan, me._planned, me._step._course.is_replaced = plan[1] and plan or nil, true, nil
    return
  end
  me._plan = plan[1] and plan or nil
  steps.interrupt(run, me)
end

---Whether a body is still at a plan whose length could not be told beforehand.
---@param me Body
---@param tick integer
---@return boolean
function plans.is_unfinished(me, tick)
  return (me._open_plan and (me._plan or me._planned and (me._step or me._next > tick))) and true or false
end

---A plan from world code, which is trusted to name what it likes, at any length. Each step is judged when it is due.
---@param run Run
---@param me Body
---@param written any
function plans.give(run, me, written)
  expect.value("w:give_plan: the plan", written, "list")
  local plan = { is_given = true }
  for i, each in ipairs(written) do
    local what = string.format("w:give_plan, step %d", i)
    local given, why = plans.checked_step(run.world, each, what), nil
    if given.verb then
      plan[i], why = seam.shape(run.world.verb_named[given.verb], given)
    else
      plan[i] = copy.clone(given)
    end
    if why then faults.raise(what .. ": " .. why) end
  end
  if not me.alive then return end
  if run.trace then run.trace:replaced(me, true) end
  plans.deliver(run, me, plan)
  if run.minds then run.minds:overruled(me.id) end
end

---Ends whatever a body is doing, and empties its mailbox.
---@param run Run
---@param me Body
function plans.cancel(run, me)
  if run.trace then run.trace:replaced(me, true) end
  if me._plan then me._plan = nil end
  steps.cut_short(run, me)
  if run.minds then run.minds:overruled(me.id) end
end

---@param me Body
---@param tick integer
---@return string? verb of the step under way
---@return string? inner of the step that it has come to, if that is a routine
local function doing(me, tick)
  local names, runner = {}, me.alive and me or nil
  while runner and runner._verb and (runner._step or runner._next > tick) do
    names[#names + 1], runner = runner._verb, runner._step and runner._step._course
  end
  return names[1], names[2] and names[#names]
end

---Gives `w` its methods for plans.
---@param run Run
---@param expose fun(name: string, value: function)
function plans.extend(run, expose)
  local function offer(name, method)
    expose(name, function(w, me, ...)
      expect.value("w:" .. name .. ": the first argument", me, "body")
      return method(me, w.tick, ...)
    end)
  end
  offer("give_plan", function(me, _, plan) plans.give(run, me, plan) end)
  offer("interrupt", function(me) plans.cancel(run, me) end)
  offer("is_busy", function(me, tick) return me.alive and (me._next > tick or me._step ~= nil or me._plan ~= nil) end)
  offer("doing", doing)
end

return plans
