-- Walking up to what a step names, before it starts. A walker goes by what it sees, and so follows a body that moves,
-- and makes for the place where it last saw one that is hidden.
local Body = require("world.values.body")
local Object = require("world.values.object")
local charge = require("world.sim.charge")

local walking = {}

---@param run Run
---@param me Body
---@param target Point
---@return boolean
local function sees(run, me, target) return run.world.space:sees(me, target, run.world.kind_named[me.kind].sight) end

---@param target Point
---@return string
local function label(target)
  if Object.is(target) then return target.name end
  return Body.is(target) and Body.label(target --[[@as Body]]) or "that place"
end

---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
---@return boolean
function walking.is_needed(run, me, verb, step)
  if verb.walk.lookup then return verb.walk.lookup:out_of_reach(me, step[verb.walk.name]) ~= nil end
  local target = step[verb.walk.name]
  return not run.world.space:is_within(me, target, verb.walk.within)
    or verb.walk.unseen == true and not sees(run, me, target)
end

---@param run Run
---@param me Body
---@param target Point
---@param may_be_unseen? boolean
---@return string? why it cannot set out
function walking.hindrance(run, me, target, may_be_unseen)
  if not (may_be_unseen or sees(run, me, target)) then return label(target) .. " is out of sight" end
  local space = run.world.space
  if not space:route(me, { space:point(target) }) then return "there is no way to " .. label(target) end
end

---Makes one move toward a target that is out of reach.
---@param run Run
---@param me Body
---@param target Point
---@param course Course
---@param may_be_unseen? boolean
---@return string? why it gives up instead
function walking.advance(run, me, target, course, may_be_unseen)
  local world, space = run.world, run.world.space
  local is_lost = false
  if Body.is(target) then
    if not target.alive then return label(target) .. " is gone" end
    if run.w.tick - course.set_out >= world.seam.horizon_ticks then
      return string.format("%s did not reach %s in %d ticks", Body.label(me), label(target), world.seam.horizon_ticks)
    end
    is_lost = not (may_be_unseen or sees(run, me, target))
    if not is_lost then course.goal = space:point(target) end
  end
  local exit = space:route(me, Object.is(target) and world.mechanics.places:points(target.name) or { course.goal })
  if not exit then
    return is_lost and Body.label(me) .. " lost sight of " .. label(target) or "there is no way to " .. label(target)
  end
  space:walk(me, exit)
  charge(me, world.kind_named[me.kind].charged.move)
end

return walking
