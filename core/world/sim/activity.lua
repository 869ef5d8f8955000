-- What a body can be seen to be doing. Only a verb with an `activity` shows, so no secret deed gives itself away.
local expect = require("world.values.expect")

local activity = {}

---@param run Run
---@param me Body
---@return Verb? verb under way, or that ended at this very boundary and may begin again
local function current(run, me)
  local is_current = me._verb and (me._step ~= nil or me._until >= run.w.tick)
  return is_current and run.world.verb_named[me._verb] or nil
end

---@param run Run
---@param me Body
---@return boolean
function activity.is_talking(run, me) return me._conversation ~= nil and run.world.parts.conversation == true end

---@param run Run
---@param me Body
---@return boolean
function activity.is_asleep(run, me)
  local verb = not activity.is_talking(run, me) and current(run, me)
  return verb and verb.asleep or false
end

---@param run Run
---@param me Body
---@return boolean
function activity.is_walking(run, me)
  local verb = current(run, me)
  return verb and (verb.is_journey or me._step and me._step._course and me._step._course.goal) and true or false
end

---@param run Run
---@param me Body
---@return string? words such as "working"
function activity.words(run, me)
  if activity.is_talking(run, me) then return nil end
  if activity.is_walking(run, me) then return "walking" end
  local verb = current(run, me)
  return verb and verb.activity
end

---@param world Compiled
---@return table<string, Verb> verbs that a block of a schedule can be spent on
function activity.verbs(world)
  local verbs = {}
  for _, verb in ipairs(world.verbs) do
    verbs[verb.name] = verb.activity and not verb.args[1] and verb or nil
  end
  return verbs
end

---@param world Compiled
---@param what string
---@param name string
---@return Verb
function activity.verb_named(world, what, name) return expect.known(what, "activity", name, activity.verbs(world)) end

return activity
