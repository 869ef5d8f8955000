-- A world's verbs as a numbered list of steps, and which of them a body could usefully take now.
local copy = require("world.values.copy")
local numbers = require("numbers")
local seam = require("world.sim.seam")

---@class Action
---@field name string
---@field step Step

local actions = {}

local MOST_FOR_A_VERB = 64

---@param arg Arg
---@return any[]? values nothing if there are too many to list
local function values_of(arg)
  if arg.type == "boolean" then return { false, true } end
  if arg.options or arg.suggest then return arg.options or arg.suggest end
  if arg.type ~= "integer" or not (arg.min and arg.max) or arg.max - arg.min >= MOST_FOR_A_VERB then return nil end
  local values = {}
  for value = math.ceil(arg.min), math.floor(arg.max) do
    values[#values + 1] = value
  end
  return values
end

---@param verb Verb
---@return Action[]
local function actions_of(verb)
  local list = { { name = verb.name, step = { verb = verb.name } } }
  for _, arg in ipairs(verb.args) do
    local values, longer = values_of(arg), {}
    if not values or #list * #values > MOST_FOR_A_VERB then return {} end
    for _, action in ipairs(list) do
      for _, value in ipairs(values) do
        local step = copy.shallow(action.step)
        local word = type(value) == "number" and numbers.text(value) or tostring(value)
        step[arg.name], longer[#longer + 1] = value, { name = action.name .. " " .. word, step = step }
      end
    end
    list = longer
  end
  return list
end

---One for each verb, or for each way of filling its arguments. A verb that takes a body, place, text or list has none.
---@param world Compiled
---@return Action[]
function actions.list(world)
  if world.actions then return world.actions end
  world.actions = {}
  for _, verb in ipairs(world.verbs) do
    for _, action in ipairs(verb.action ~= false and actions_of(verb) or {}) do
      world.actions[#world.actions + 1] = action
    end
  end
  return world.actions
end

---Whether a body that can act could usefully take an action. The law has no part in this, as it has none in a menu.
---@param run Run
---@param me Body
---@param action Action
---@return boolean
function actions.allows(run, me, action)
  local verb = seam.verb_of(run, me, action.step.verb)
  if not verb or run.world.kind_named[me.kind].turns and not me._asked then return false end
  if verb.useful and not verb.useful(me, run.w) then return false end
  if verb.names_things then return not seam.unavailable(run, me, verb, copy.shallow(action.step)) end
  return not (verb.check and verb.check(me, run.w, copy.shallow(action.step)))
end

---@param run Run
---@param me Body
---@return boolean[]
function actions.mask(run, me)
  local mask, can_act = {}, me.alive and not me._retired and not run.outcome
  for i, action in ipairs(actions.list(run.world)) do
    mask[i] = can_act and actions.allows(run, me, action)
  end
  return mask
end

return actions
